// Cells are folded in shared tables, in merge tasks and in each pass of a merge. No result or count may show which.
import { expect, test } from "vitest";
import { randomFrom, textOf } from "../../patterns/support.ts";
import { folderWith } from "../../support/command.ts";
import { jobAt, runOn, TINY_BUFFERS } from "../../support/jobs.ts";

const random = randomFrom(7919);
/** They differ about the 8th and the 15th byte, where the merge's prefix and suffix end. */
const KEYS = [6, 7, 8, 14, 15, 16, 32].flatMap((length) => ["", "\0", "a"].map((end) => "k".repeat(length) + end));
/** Some are too wide for cells, and some sums pass 2^53. */
const draw = () =>
  [null, 10n ** 30n, 999_999_999_999_999n, 999_999_999_999_999n][random(12)] ?? BigInt(random(99) - 50);
const rows = Array.from({ length: 3000 }, () => [KEYS[random(KEYS.length)], random(9) ? draw() : null]);

const expected = [...new Set(KEYS)].map((key) => {
  const all = rows.filter((row) => row[0] === key);
  const values = all.flatMap((row) => row[1] ?? []).sort((a, b) => Number(a - b));
  return [key, all.length, values[0], values.at(-1), values.reduce((a, b) => a + b)].join("\t");
});

test.each([
  ["shared tables", { splitSize: 150 }],
  ["shared tables that spill", { splitSize: 150, reducers: 3, conf: TINY_BUFFERS }],
  ["merge tasks", { splitSize: 700, reducers: 40 }],
  ["merge tasks of several passes", { splitSize: 700, reducers: 40, conf: TINY_BUFFERS }],
])("%s", async (_name, division) => {
  const job = jobAt(
    `input: read.csv({ fields: { k: t.text, v: t.optional(t.decimal) } }),
    key: t.text, value: t.optional(t.decimal), map: emitEach.row("k", "v"),
    reduce: agg.all({ n: agg.count(), min: agg.min(), max: agg.max(), sum: agg.sum() })`,
    'import { emitEach } from "howdah";',
  );
  const input = folderWith({ in: textOf(["k,v", ...rows.map((row) => row.join(","))]) });
  const { text, records } = await runOn(job, input, { workers: 2, ...division });
  expect(text.match(/.+/g).sort()).toEqual(expected.toSorted());
  expect(records).toMatchObject({
    MAP_OUTPUT_RECORDS: rows.length,
    COMBINE_INPUT_RECORDS: rows.length,
    REDUCE_INPUT_RECORDS: records.COMBINE_OUTPUT_RECORDS,
  });
});
