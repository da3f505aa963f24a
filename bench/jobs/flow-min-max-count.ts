// typed-min-max-count.ts as a flow.
import { agg, defineFlow, read, t } from "howdah";

export default defineFlow(({ source }) =>
  source(read.jsonl({ fields: { user: t.long, at: t.date } }))
    .groupBy(
      ({ user }) => user,
      ({ at }) => at,
    )
    .aggregate(agg.all({ first: agg.min(), last: agg.max(), count: agg.count() })),
);
