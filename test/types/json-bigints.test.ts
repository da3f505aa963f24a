import { t } from "howdah";
import { expect, test } from "vitest";
import { readRecords, writeRecords } from "../formats/support.ts";
import { runBuiltIn, textOf } from "../patterns/support.ts";
import { jobAt } from "../support/jobs.ts";

test("long integers keep their digits and their order, as keys and as values", async () => {
  const ids = ["-10000000000000000000", "-9007199254740994", "-9007199254740993", "5", "1e+20"];
  ids.push("1234567890123456788", "1234567890123456789", "9".repeat(400));
  const records = ids.map((id) => `{"id":${id},"x":[1e+20,-0,"1234567890123456789"]}`);
  const job = jobAt(`input: read.jsonl(), key: t.json(), value: t.json(), output: write.jsonl(),
    map: (_, row, ctx) => ctx.emit(row, row),
    reduce(key, rows, ctx) { for (const row of rows) ctx.emit(key, row); }`);
  const { text } = await runBuiltIn(job, { a: textOf(records.toReversed()) }, {}, { reducers: 1 });
  expect(text).toBe(textOf(records.map((record) => `{"key":${record},"value":${record}}`)));
});

test("a SequenceFile tells bigints from doubles, which are stored as they always were", async () => {
  const types = [t.int, t.json()];
  const records = [
    [1, [1e20]],
    [2, [1e20, 10n ** 20n]],
    [3, -(10n ** 20n)],
  ];
  const bytes = writeRecords(types, records);
  expect(bytes.includes("\x17[100000000000000000000]")).toBe(true);
  expect(await readRecords(types, bytes)).toEqual(records);
});
