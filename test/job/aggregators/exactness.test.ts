// Each result is checked against fractions of bigints: no double may lie nearer to the true value.
import fc from "fast-check";
import { agg, t } from "howdah";
import { expect, test } from "vitest";
import { foldInPieces, resultOf, seeded } from "./folding.ts";

/** Every double, and every midpoint of two, is a whole number of 1/ONE. */
const ONE = 2n ** 1075n;

function exact(value) {
  let scale = ONE;
  let whole = value;
  for (; typeof whole === "number" && !Number.isInteger(whole); whole *= 2) scale /= 2n;
  return BigInt(whole) * scale;
}

/** The midpoints between a double and its neighbours. */
function roundingRange(value) {
  const magnitude = Math.abs(value);
  const [bits] = new BigInt64Array(Float64Array.of(magnitude).buffer);
  const step = (by) => exact(new Float64Array(BigInt64Array.of(bits + by).buffer)[0]);
  const above = magnitude === Number.MAX_VALUE ? 2n ** 1024n * ONE : step(1n);
  const [low, high] = [magnitude === 0 ? -above : step(-1n), above].map((next) => (next + exact(magnitude)) / 2n);
  return value < 0 ? [-high, -low] : [low, high];
}

/** Whether `value`, raised to `power`, is as near as can be to `top / bottom` in units of 1/ONE^power. */
function isNearest(value, top, bottom, power = 1n) {
  if (value === Infinity) return top >= roundingRange(Number.MAX_VALUE)[1] ** power * bottom;
  const [low, high] = roundingRange(value).map((edge) => (edge < 0n ? -((-edge) ** power) : edge ** power));
  return low * bottom <= top && top <= high * bottom;
}

const total = (terms) => terms.reduce((a, b) => a + b, 0n);
const statistics = agg.all({
  mean: agg.mean(),
  sample: agg.variance(),
  population: agg.variance("population"),
  sampleDeviation: agg.stddev(),
  populationDeviation: agg.stddev("population"),
  median: agg.median(),
  p37: agg.quantile(0.37),
});

function wrongResults(result, values) {
  const xs = values.map(exact).sort((a, b) => (a < b ? -1 : a > b ? 1 : 0));
  const n = BigInt(xs.length);
  const sum = total(xs);
  // The definition, by distances from the mean, scaled by n to stay whole.
  const squares = total(xs.map((x) => (n * x - sum) ** 2n));
  const percentile = (value, percent) => {
    const [rank, rest] = [Number((percent * (n - 1n)) / 100n), (percent * (n - 1n)) % 100n];
    return isNearest(value, xs[rank] * (100n - rest) + xs[rank + 1] * rest, 100n);
  };
  const right = {
    mean: isNearest(result.mean, sum, n),
    sample: isNearest(result.sample, squares, n * n * (n - 1n) * ONE),
    population: isNearest(result.population, squares, n ** 3n * ONE),
    sampleDeviation: isNearest(result.sampleDeviation, squares, n * n * (n - 1n), 2n),
    populationDeviation: isNearest(result.populationDeviation, squares, n ** 3n, 2n),
    median: percentile(result.median, 50n),
    p37: percentile(result.p37, 37n),
  };
  return Object.keys(right).filter((name) => !right[name]);
}

const finite = (limits) => fc.double({ noNaN: true, noDefaultInfinity: true, ...limits });

test.each([
  ["doubles of every size", t.double, finite()],
  ["tiny doubles", t.double, finite({ min: -1e-300, max: 1e-300 })],
  ["doubles whose squares barely fit", t.double, finite({ min: 2 ** -490, max: 2 ** -470 })],
  ["huge doubles", t.double, finite({ min: 1e300 })],
  ["prices", t.double, fc.nat(1e5).map((cents) => cents / 100)],
  ["doubles near 1e9", t.double, finite({ min: 1e9 - 1, max: 1e9 + 1 })],
  ["longs", t.long, fc.maxSafeInteger()],
  ["bigints", t.bigint, fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)],
])("statistics of %s are rounded once", (_name, type, values) => {
  const fold = statistics.foldOf(type);
  const random = seeded(11);
  const property = fc.property(fc.array(values, { minLength: 2, maxLength: 20 }), (list) => {
    expect(wrongResults(foldInPieces(fold, list, random), list)).toEqual([]);
  });
  fc.assert(property, { seed: 9, numRuns: 150 });
});

test("the check notices a result that is off in its last bit", async () => {
  const values = [1, 2, 4];
  const result = await resultOf(statistics, t.double, values);
  const nudged = Object.entries(result).map(([name, value]) => [name, value * (1 + Number.EPSILON)]);
  expect(wrongResults(Object.fromEntries(nudged), values)).toEqual(Object.keys(result));
});

test("values near 1e9 keep their spread of 1", async () => {
  const values = Array.from({ length: 10_000 }, (_, i) => 1e9 + 0.25 + (i % 2 ? 1 : -1));
  expect(await resultOf(statistics, t.double, values)).toMatchObject({
    mean: 1e9 + 0.25,
    population: 1,
    populationDeviation: 1,
    sample: 10_000 / 9_999,
  });
});
