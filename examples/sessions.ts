// howdah run examples/sessions.ts examples/data/events.csv -
import { defineFlow, param, read, t, write } from "howdah";

const gap = param.integer({ default: 30, description: "A longer pause, in minutes, starts a new session" });

export default defineFlow({ params: { gap } }, ({ source, params }) =>
  source(read.csv({ fields: { user: t.text, time: t.date } }))
    .groupBy("user")
    .sortBy("time")
    .flatMapGroups(function* (user, events) {
      let session: { user: string; start: Date; end: Date; events: number } | undefined;
      for (const { time } of events) {
        if (session && +time - +session.end <= params.gap * 60_000) {
          session.end = time;
          session.events++;
        } else {
          if (session) yield session;
          session = { user, start: time, end: time, events: 1 };
        }
      }
      if (session) yield session;
    })
    .to(write.csv()),
);
