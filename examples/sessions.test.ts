import { records, results } from "howdah";
import { expect, test } from "vitest";
import sessions from "./sessions.ts";

const at = (minute: number): Date => new Date(minute * 60_000);

test("a pause that is longer than the gap starts a new session", async () => {
  const input = records([21, 0, 10].map((minute) => ({ user: "ada", time: at(minute) })));
  const found = [];
  for await (const session of results(sessions, { input, params: { gap: 10 } })) found.push(session);
  expect(found).toEqual([
    { user: "ada", start: at(0), end: at(10), events: 2 },
    { user: "ada", start: at(21), end: at(21), events: 1 },
  ]);
});
