import { agg, printed, t } from "howdah";
import { describe, expect, test } from "vitest";
import { bytesOf, resultOf, shuffled, stateOf } from "./folding.ts";

const upTo = (count) => Array.from({ length: count }, (_, i) => i);

test("a mean is not an average of averages", () => {
  const fold = agg.mean().foldOf(t.int);
  const [a, b] = [[1, 2, 3], [10]].map((split) => shuffled(fold, stateOf(fold, split)));
  expect(fold.finish(fold.merge(a, b))).toBe(4);
});

test("a sample of one has no spread, and infinities have none that is a number", async () => {
  const spreads = agg.all({ sample: agg.stddev(), population: agg.stddev("population") });
  expect(await resultOf(spreads, t.int, [7])).toEqual({ sample: null, population: 0 });
  expect(await resultOf(spreads, t.double, [1, Infinity])).toEqual({ sample: NaN, population: NaN });
});

test("quantiles read their fractions as decimals, and keep the order asked for", async () => {
  const values = upTo(11).map((i) => 10 ** i);
  expect(await resultOf(agg.quantiles([0.7, 0.1, 1, 0, 0.15]), t.long, values)).toEqual([1e7, 10, 1e10, 1, 55]);
});

test("dates give dates", async () => {
  const days = ["2020-01-10", "1969-12-31", "2020-01-02", "2020-01-01"].map((day) => new Date(day));
  const parts = { first: agg.min(), last: agg.max(), median: agg.median(), days: agg.countDistinct() };
  expect(await resultOf(agg.all(parts), t.date, days)).toEqual({
    first: days[1],
    last: days[0],
    median: new Date("2020-01-01T12:00Z"),
    days: 4,
  });
  expect(await resultOf(agg.mean(), t.date, [days[0], days[2]])).toEqual(new Date("2020-01-06"));
});

describe("top and bottom", () => {
  const score = t.struct({ name: t.text, points: t.optional(t.int) });
  const scores = Object.entries({ d: 3, c: 3, e: null, b: 5, a: 1 }).map(([name, points]) => ({ name, points }));
  const names = async (aggregator) => (await resultOf(aggregator, score, scores)).map(({ name }) => name).join("");

  test("equal values each take a place", async () => {
    expect(await resultOf(agg.top(2), t.int, [5, 5, 3])).toEqual([5, 5]);
    expect(await resultOf(agg.top(2), t.int, [3, 5, 3])).toEqual([5, 3]);
    expect(await resultOf(agg.bottom(9), t.int, [3, 5, 3])).toEqual([3, 3, 5]);
  });

  test("by a field, the whole value breaks ties unless they are asked for", async () => {
    expect(await names(agg.top(2, { by: "points" }))).toBe("bc");
    expect(await names(agg.top(2, { by: "points", withTies: true }))).toBe("bcd");
    expect(await names(agg.bottom(9, { by: "points" }))).toBe("acdb");
  });

  test("too many ties are refused, unless better values displace them", async () => {
    const ties = agg.top(1, { withTies: true });
    const ones = (count) => new Array(count).fill(1);
    expect(await resultOf(ties, t.int, ones(100_001))).toHaveLength(100_001);
    await expect(resultOf(ties, t.int, ones(100_002))).rejects.toThrow("more than 100000 further values tie");
    expect(await resultOf(ties, t.int, [...ones(150_000), 2])).toEqual([2]);
  });
});

describe("missing values", () => {
  const names = ["count", "countPresent", "countDistinct", "approxDistinct", "sum", "mean", "variance", "min", "max"];
  const everything = agg.all({
    ...Object.fromEntries(names.map((name) => [name, agg[name]()])),
    quantiles: agg.quantiles([0.5]),
    bottom: agg.bottom(2),
  });

  test("count for nothing but count", async () => {
    const result = await resultOf(everything, t.optional(t.int), [null, 4, undefined, 2, 0, null]);
    expect(result).toEqual({ ...(await resultOf(everything, t.int, [4, 2, 0])), count: 6 });
    expect(Object.values(result)).toEqual([6, 3, 3, 3, 6, 2, 4, 0, 4, [2], [0, 2]]);
  });

  test("alone give 0, an empty list or null", async () => {
    const result = await resultOf(everything, t.optional(t.int), [null, null]);
    expect(Object.values(result)).toEqual([2, 0, 0, 0, null, null, null, null, null, null, []]);
  });

  test("include the fields of a missing struct", async () => {
    const rows = t.optional(t.struct({ n: t.int }));
    expect(await resultOf(agg.field("n", agg.mean()), rows, [null, { n: 1 }, { n: 2 }])).toBe(1.5);
  });
});

describe("approxDistinct", () => {
  const fold = agg.approxDistinct().foldOf(t.long);

  test("counts small groups one by one, in a small state", () => {
    expect(fold.finish(stateOf(fold, [...upTo(2048), ...upTo(2048)]))).toBe(2048);
    expect(bytesOf(fold.state, stateOf(fold, [1, 2, 1]))).toHaveLength(17);
    expect(bytesOf(fold.state, stateOf(fold, upTo(100_000)))).toHaveLength(2 ** 14 + 1);
  });

  test.each([200, 1000, 3000, 20_000])("keeps its stated error at %i values", (count) => {
    for (const [type, valueAt] of [
      [t.int, (i) => i],
      [t.text, (i) => `user-${i}`],
    ]) {
      const rough = agg.approxDistinct({ error: 0.04 }).foldOf(type);
      const errors = upTo(30).map((trial) => {
        const values = upTo(count).map((i) => valueAt(trial * count + i));
        return rough.finish(stateOf(rough, values)) / count - 1;
      });
      expect(Math.hypot(...errors) / Math.sqrt(errors.length)).toBeLessThan(0.04);
    }
  });
});

test("a fold of your own may change its value without the other parts seeing it", async () => {
  const emptying = agg.define({
    state: t.int,
    result: t.int,
    start: (list) => list.splice(0).length,
    add: (items, list) => items + list.splice(0).length,
    merge: (a, b) => a + b,
    finish: (items) => items,
  });
  const parts = agg.all({ max: agg.max(), items: emptying, again: emptying });
  const result = await resultOf(parts, t.optional(t.list(t.int)), [[1, 2], null, [3]]);
  expect(result).toEqual({ max: [3], items: 3, again: 3 });
});

test("all prints its fields in order", () => {
  const fold = agg.all({ n: agg.count(), mean: agg.mean(), spread: agg.stddev() }, { separator: ";" }).foldOf(t.int);
  expect(printed(fold.result, fold.finish(fold.start(2)))).toBe("1;2.0;");
});

test.each([
  [() => agg.mean().foldOf(t.text), "agg.mean() needs numbers or dates, but the values are t.text"],
  [() => agg.all({ s: agg.sum() }).foldOf(t.date), '"s" of agg.all(): agg.sum() needs numbers'],
  [() => agg.all({ s: agg.sum }), '"s" of agg.all() needs an aggregator'],
  [() => agg.all([agg.sum()]), "takes aggregators by name"],
  [
    () => agg.field("b", agg.sum()).foldOf(t.struct({ a: t.int })),
    "field 'b', but the values are t.struct({ a: t.int })",
  ],
  [() => agg.quantile(95), "fractions from 0 to 1, such as 0.95, not 95"],
  [() => agg.top(0), "from 1 to 1000000, not 0"],
  [() => agg.variance("pop"), 'takes "sample" or "population"'],
  [() => agg.approxDistinct({ error: 1 }), "an error from 0.0025 to 0.1"],
  [() => agg.define({ state: t.int, result: t.int }), '"start" must be a function'],
])("a wrong call is explained: %#", (call, message) => expect(call).toThrow(message));
