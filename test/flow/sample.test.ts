import { defineFlow, results } from "howdah";
import { expect, test } from "vitest";
import { all, numbersFile, range, resultOf } from "./support.ts";

const NUMBERS = range(2000);
const itself = (n) => n;

test("a sample keeps the order and about its share, and each seed and each further sample draws anew", async () => {
  const [first, other, twice] = [
    await resultOf(NUMBERS, (all) => all.sample(0.5)),
    await resultOf(NUMBERS, (all) => all.sample(0.5, 1)),
    await resultOf(NUMBERS, (all) => all.sample(0.5).sample(0.5)),
  ];
  expect(first).toEqual(NUMBERS.filter((n) => first.includes(n)));
  expect(Math.abs(first.length - 1000)).toBeLessThan(100);
  expect(Math.abs(first.filter((n) => other.includes(n)).length - 500)).toBeLessThan(100);
  expect(Math.abs(twice.length - 500)).toBeLessThan(100);
  expect(await resultOf(NUMBERS, (all) => all.sample(0))).toEqual([]);
});

test("a sample is the same wherever it is used, so it and the rest make the whole", async () => {
  const parts = await resultOf(NUMBERS, (all) => {
    const some = all.sample(0.3);
    return some.union(all.antiJoin(some, itself, itself));
  });
  expect(parts.toSorted((a, b) => a - b)).toEqual(NUMBERS);
});

test.each([
  ["a source", itself],
  ["a shuffle", (all) => all.distinct()],
])("the two sides of a union of %s draw their own lots", async (_name, make) => {
  const kept = await resultOf(NUMBERS, (all) => {
    const side = make(all);
    return side.union(side).sample(0.5);
  });
  expect(Math.abs(new Set(kept).size - 1500)).toBeLessThan(100);
});

test("a sample does not depend on where earlier batches were cut", async () => {
  const flow = defineFlow(({ source }) => source().batch(7).flatMap(itself).sample(0.5));
  const input = numbersFile(500);
  expect(await all(results(flow, { input, splitSize: 300 }))).toEqual(await all(results(flow, { input })));
});
