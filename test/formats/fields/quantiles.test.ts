// Quantiles take most of their numbers straight from the kernels, and select in place of sorting.
import { expect, test } from "vitest";
import { randomFrom, textOf } from "../../patterns/support.ts";
import { folderWith } from "../../support/command.ts";
import { jobAt, runOn, TINY_BUFFERS } from "../../support/jobs.ts";

const isoOf = (number) => new Date(number * 1000).toISOString();
/** How a multiple of four is spelt for the kernels, how it is left to JavaScript, and how a result is read back. */
const NUMBERS = [String, (number) => `${number}e0`, Number];
const QUARTERS = [(number) => `${number / 16}`, (number) => `${number / 16}e0`, (text) => 16 * text];
const DATES = [isoOf, (number) => ` ${isoOf(number)}`, (text) => Date.parse(text) / 1000];
const KINDS = { int: NUMBERS, long: NUMBERS, double: QUARTERS, decimal: QUARTERS, date: DATES, timestamp: DATES };
const SIZES = [1, 2, 3, 15, 16, 17, 63, 64, 65, 400, 1500];

function quantileOf(sorted, q) {
  const place = q * (sorted.length - 1);
  const low = sorted[Math.floor(place)];
  return low + (sorted[Math.ceil(place)] - low) * (place % 1);
}

test.each(Object.keys(KINDS).flatMap((kind) => [false, true].map((optional) => [kind, optional])))(
  "quantiles of t.%s beside other aggregators, optional: %s",
  async (kind, optional) => {
    const random = randomFrom(7919 * (kind.length + Number(optional)));
    const [usual, unusual, numberOf] = KINDS[kind];
    const rows = SIZES.flatMap((size, group) =>
      Array.from({ length: size }, () => {
        const spread = group % 2 ? 5 : 100_000;
        const isMissing = optional && (group === 2 || random(6) === 0);
        return { group, place: random(1e6), value: isMissing ? null : 4 * (random(2 * spread) - spread) };
      }),
    ).sort((a, b) => a.place - b.place);
    const lines = rows.map(
      ({ group, value }) => `${group},${value === null ? "" : (random(7) ? usual : unusual)(value)}`,
    );
    const input = folderWith({ in: textOf(["k,v", ...lines]) });

    const type = optional ? `t.optional(t.${kind})` : `t.${kind}`;
    const job = jobAt(
      `input: read.csv({ fields: { k: t.int, v: ${type} } }), key: t.int, value: ${type}, map: emitEach.row("k", "v"),
      reduce: agg.all({
        n: agg.count(), min: agg.min(), low: agg.quantile(0.25), median: agg.median(), top: agg.quantile(1), max: agg.max(),
      })`,
      'import { emitEach } from "howdah";',
    );
    const expected = SIZES.map((size, group) => {
      const sorted = rows.flatMap((row) => (row.group === group ? (row.value ?? []) : [])).sort((a, b) => a - b);
      return [group, size, ...[0, 0.25, 0.5, 1, 1].map((q) => (sorted.length > 0 ? quantileOf(sorted, q) : null))];
    });
    for (const division of [{}, { splitSize: 5001, conf: TINY_BUFFERS }]) {
      const { text } = await runOn(job, input, division);
      const found = text.match(/.+/g).map((line) => line.split("\t"));
      expect(found.map(([k, n, ...rest]) => [+k, +n, ...rest.map((cell) => (cell ? numberOf(cell) : null))])).toEqual(
        expected,
      );
    }
  },
);
