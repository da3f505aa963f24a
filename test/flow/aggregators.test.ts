import { agg, Decimal, defineFlow, results } from "howdah";
import { expect, test } from "vitest";
import { TINY_BUFFERS } from "../support/jobs.ts";
import { randomOf } from "./random-flow.ts";
import { all, errorOf, numbersFile, range, resultOf } from "./support.ts";

const decimal = (text) => new Decimal(text);
const total = async (values, aggregator) => (await resultOf(values, (own) => own.aggregate(aggregator)))[0];

const joined = agg.define({
  start: (value) => [value],
  add: (seen, value) => [...seen, value],
  merge: (earlier, later) => [...earlier, ...later],
  finish: (seen) => ({ seen }),
});

/** Each with its result for 4, null, 1, 4, 7, and for no values. */
const EVERY = {
  count: [agg.count(), 5, 0],
  countPresent: [agg.countPresent(), 4, 0],
  countDistinct: [agg.countDistinct(), 3, 0],
  approxDistinct: [agg.approxDistinct(), 3, 0],
  sum: [agg.sum(), 16, null],
  min: [agg.min(), 1, null],
  max: [agg.max(), 7, null],
  mean: [agg.mean(), 4, null],
  median: [agg.median(), 4, null],
  quantile: [agg.quantile(1), 7, null],
  quantiles: [agg.quantiles([0, 0.5]), [1, 4], null],
  variance: [agg.variance(), 6, null],
  stddev: [agg.stddev(), Math.sqrt(6), null],
  top: [agg.top(2), [7, 4], []],
  bottom: [agg.bottom(2), [1, 4], []],
  define: [joined, { seen: [4, 1, 4, 7] }, null],
};
const column = (i) => Object.fromEntries(Object.entries(EVERY).map(([name, row]) => [name, row[i]]));
const VALUES = [4, null, 1, 4, 7];

test.each(Object.keys(EVERY))("agg.%s needs no types, and passes over null", async (name) => {
  const [aggregator, some, none] = EVERY[name];
  const rows = [["nulls", null], ...VALUES.map((value) => ["some", value])];
  const byKey = (own) =>
    own.groupBy(
      ([key]) => key,
      ([, value]) => value,
    );
  expect(await resultOf(rows, (own) => byKey(own).aggregate(aggregator))).toEqual([
    ["nulls", name === "count" ? 1 : none],
    ["some", some],
  ]);
});

test("all of them work together, on a field, and on no records", async () => {
  const together = agg.all(column(0));
  expect(await total(VALUES, together)).toEqual(column(1));
  expect(await total([], together)).toEqual(column(2));
  const rows = VALUES.map((n) => (n === null ? {} : { n }));
  expect(await total(rows, agg.field("n", together))).toEqual(column(1));
  expect(await total([], agg.field("n", together))).toEqual(column(2));
  expect(await total([], agg.all({ n: agg.count(), sum: agg.sum(), min: agg.min() }))).toEqual({
    n: 0,
    sum: null,
    min: null,
  });
  expect(await total(rows, agg.top(1, { by: "n" }))).toEqual([{ n: 7 }]);
});

test("count and toArray give one record of none, and groups give none", async () => {
  expect(await resultOf([], (none) => none.count().union(none.toArray()), { reducers: 3 })).toEqual([0, []]);
  expect(await resultOf([], (none) => none.groupBy((n) => n).count())).toEqual([]);
});

const day = (n) => new Date(Date.UTC(2026, 0, n));

test.each([
  ["sum", [decimal("0.1"), decimal("0.2")], decimal("0.3")],
  ["sum", [2n ** 70n, 1n], 2n ** 70n + 1n],
  ["sum", [2n ** 70n, 1], 2n ** 70n + 1n],
  ["sum", [1e308, 1e308, -1e308], 1e308],
  ["sum", [1e16, 1, -1e16], 1],
  ["sum", [Infinity, 1], Infinity],
  ["sum", [Infinity, -Infinity], NaN],
  ["mean", [day(1), day(3)], day(2)],
  ["mean", [1n, 2], 1.5],
  ["median", [day(1), day(9), day(3)], day(3)],
  ["median", [1n, 2, 10n], 2],
  ["median", [decimal("1"), decimal("2")], decimal("1.5")],
  ["variance", [1n, 3], 2],
  ["max", [1, 3n, decimal("2.5")], 3n],
  ["max", [1, NaN], NaN],
  ["min", [NaN, 2 ** 60, 5], 5],
  ["min", [day(2), new Date(-5)], new Date(-5)],
  ["max", [day(2), new Date(8e15)], new Date(8e15)],
  ["max", ["\uffff", "\u{10000}"], "\u{10000}"],
  ["max", [false, true], true],
  ["min", [[2], [1, 5]], [1, 5]],
  ["countDistinct", [1, 1n, decimal("1.0"), "1", { a: 1, b: 2 }, { b: 2, a: 1 }, 0, -0], 4],
  ["approxDistinct", [1, 1n, "1"], 2],
])("agg.%s of %o", async (name, values, expected) => {
  expect(await total(values, agg[name]())).toEqual(expected);
  expect(await total(values.toReversed(), agg[name]())).toEqual(expected);
});

test.each([
  ["sum", [1, "2"]],
  ["sum", [day(1)]],
  ["sum", [1, decimal("1")]],
  ["mean", [1, day(1)]],
  ["median", ["a"]],
  ["stddev", [true]],
  ["min", [1, "a"]],
  ["max", [1, day(1)]],
])("agg.%s refuses %o", async (name, values) => {
  const { message } = await errorOf(total(values, agg[name]()));
  expect(message).toMatch(new RegExp(`^(aggregate|groupBy) failed: agg.${name}\\(\\) (needs|cannot)`));
  expect(message).toMatch(/flow: .*aggregators.test.ts:\d+/);
});

test("agg.top and agg.bottom refuse to rank kinds that cannot be compared", async () => {
  expect((await errorOf(total([1, 2, "a"], agg.top(1)))).message).toContain("agg.top() cannot compare");
  const rows = [{ n: 1 }, { n: "a" }];
  expect((await errorOf(total(rows, agg.bottom(5, { by: "n" })))).message).toContain("agg.bottom() cannot compare");
});

test("a sum of doubles is exact, however the work is divided", async () => {
  const random = randomOf(1);
  const terms = range(900).map(() => (random(2 ** 20) - 2 ** 19) * 2 ** (random(90) - 40));
  const exact = (key) => terms.reduce((sum, term, i) => (i % 3 === key ? sum + BigInt(term * 2 ** 40) : sum), 0n);
  const flow = defineFlow(({ source }) =>
    source()
      .groupBy(
        (line) => line % 3,
        (line) => terms[line],
      )
      .aggregate(agg.sum()),
  );
  const input = numbersFile(terms.length);
  for (const options of [{}, { splitSize: 333, reducers: 2 }, { splitSize: 1000, conf: TINY_BUFFERS }]) {
    expect(await all(results(flow, { input, ...options }))).toEqual(
      range(3).map((key) => [key, Number(exact(key)) / 2 ** 40]),
    );
  }
});

test.each([
  ["strings", agg.max(), (n) => `${n}`.padStart(30, "0"), (key) => `${59_000 + key}`.padStart(30, "0")],
  ["Decimals", agg.sum(), (n) => decimal(`${n % 1000}.01`), (key) => decimal(`${60 * key}.6`)],
  ["numbers and bigints", agg.sum(), (n) => (n < 30_000 ? 1 : 1n), () => 60n],
])("a task can fold many %s", async (_name, aggregator, toValue, expected) => {
  const build = (one) =>
    one
      .flatMap(() => range(60_000))
      .groupBy((n) => n % 1000, toValue)
      .aggregate(aggregator);
  const pairs = await resultOf([0], build, { conf: { "mapreduce.task.io.sort.mb": 0.25 } });
  expect(pairs).toEqual(range(1000).map((key) => [key, expected(key)]));
});
