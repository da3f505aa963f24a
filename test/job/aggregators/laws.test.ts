import fc from "fast-check";
import { agg, t } from "howdah";
import { describe, expect, test } from "vitest";
import { bytesOf, foldInPieces, seeded, stateOf } from "./folding.ts";

const ofAnything = {
  count: agg.count(),
  countPresent: agg.countPresent(),
  countDistinct: agg.countDistinct(),
  approxDistinct: agg.approxDistinct({ error: 0.1 }),
  min: agg.min(),
  max: agg.max(),
  top: agg.top(3),
  bottom: agg.bottom(2, { withTies: true }),
};
const ofDates = { ...ofAnything, mean: agg.mean(), median: agg.median(), quantiles: agg.quantiles([0.9, 0, 0.25, 1]) };
const ofNumbers = { ...ofDates, sum: agg.sum(), variance: agg.variance(), stddev: agg.stddev("population") };
const ofRows = {
  top: agg.top(4, { by: "score" }),
  ties: agg.top(4, { by: "score", withTies: true }),
  mean: agg.field("score", agg.mean()),
  names: agg.field("name", agg.countDistinct()),
};

const row = fc.record({ name: fc.string({ maxLength: 1 }), score: fc.option(fc.nat(5)) });
const cases = [
  [t.double, fc.double(), ofNumbers],
  [t.double, fc.double({ min: -1e3, max: 1e3, noNaN: true }), ofNumbers],
  [t.float, fc.float({ min: -1e6, max: 1e6 }), ofNumbers],
  [t.desc(t.vint), fc.integer({ min: -3, max: 3 }), ofNumbers],
  [t.bigint, fc.bigInt(-(2n ** 56n), 2n ** 56n), ofNumbers],
  [t.long, fc.maxSafeInteger(), { ...ofDates, variance: agg.variance() }],
  [t.optional(t.int), fc.option(fc.nat(9), { freq: 2 }), ofNumbers],
  [t.date, fc.date({ noInvalidDate: true }), ofDates],
  [t.text, fc.string({ unit: "grapheme", maxLength: 3 }), ofAnything],
  [t.optional(t.struct({ name: t.text, score: t.optional(t.int) })), fc.option(row), ofRows],
];

describe.each(cases.map(([type, ...rest]) => [type.name, type, ...rest]))("over %s", (_name, type, values, parts) => {
  test.each(Object.entries({ ...parts, all: agg.all(parts) }))("%s ignores cuts and merges", (_part, aggregator) => {
    const fold = aggregator.foldOf(type);
    const lists = fc.array(values, { minLength: 1, maxLength: 60, size: "max" });
    const law = fc.property(lists, fc.integer({ min: 1, max: 1e9 }), (list, seed) => {
      const whole = bytesOf(fold.result, fold.finish(stateOf(fold, list)));
      expect(bytesOf(fold.result, foldInPieces(fold, list, seeded(seed)))).toEqual(whole);
    });
    fc.assert(law, { seed: 4, numRuns: 40 });
  });
});

test("states that have moved to a spool merge with any other", () => {
  const fold = agg.all(ofNumbers).foldOf(t.double);
  const random = seeded(7);
  const values = Array.from({ length: 50_000 }, () => Math.floor(random() * 1e5) / 7);
  const whole = fold.finish(stateOf(fold, values));
  for (let round = 0; round < 3; round++) expect(foldInPieces(fold, values, random)).toEqual(whole);
});
