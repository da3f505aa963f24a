import { join } from "node:path";
import { run } from "howdah";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "../support/command.ts";
import { runOn, TINY_BUFFERS } from "../support/jobs.ts";
import { resultFiles } from "../support/results.ts";
import flow, { expectedOf, OPERATIONS, randomOf } from "./random-flow.ts";
import { flowAt, linesOf, numbersFile, range } from "./support.ts";

const FILE = join(ROOT, "test/flow/random-flow.ts");
const COUNT = 2 * Object.keys(OPERATIONS).length;
const textOf = (rows) => linesOf(rows.map((row) => JSON.stringify(row)));

function caseOf(seed) {
  const random = randomOf(seed + 1000);
  const [a, b] = [300, 120].map((count) => range(count).map(() => ({ k: random(150), v: random(100) })));
  const folder = folderWith({ "a/1": textOf(a.slice(0, 90)), "a/2": "", "a/3": textOf(a.slice(90)), b: textOf(b) });
  const options = { params: { seed }, reducers: [undefined, 1, 2, 3][random(4)], splitSize: 1500 + random(3000) };
  return { rows: [a, b], input: { a: join(folder, "a"), b: join(folder, "b") }, options };
}

async function expectModel(job, seed, own) {
  const { rows, input, options } = caseOf(seed);
  const result = await runOn(job, input, { ...options, memory: "128m", conf: TINY_BUFFERS, ...own });
  expect(result.text, `seed ${seed}`).toBe(textOf(expectedOf(seed, rows)));
  return result;
}

test("random flows equal the model, in order, while they spill", async () => {
  let spilled = 0;
  for (const seed of range(COUNT)) {
    const { shuffle, mapTasks } = await expectModel(flow, seed);
    if (shuffle.spills > mapTasks) spilled++;
  }
  expect(spilled).toBeGreaterThan(COUNT / 2);
});

test.each([71, 73, 77, 88, 94, 105])(
  "the flow of seed %i equals the model from a file, on two workers",
  async (seed) => {
    await expectModel(FILE, seed, { workers: 2, memory: "256m" });
  },
);

test.each([3, 4, 9, 17, 29])("the samples in the flow of seed %i do not depend on the division", async (seed) => {
  const { input } = caseOf(seed);
  const options = { params: { seed, percent: 90 }, memory: "64m" };
  const whole = await runOn(flow, input, options);
  const divided = await runOn(flow, input, { ...options, splitSize: 1300, reducers: 3 });
  expect(whole.text).not.toBe("");
  expect(divided.text).toBe(whole.text);
});

const LARGE_FLOW = `const [rows, byKey] = [source().map(Number), (n) => (n % 2 ? n % 499 : BigInt(n % 499))];
  const text = (n) => ["x".repeat(40), n];
  return {
    sorted: rows.map(text).sortBy(([, n]) => n % 3, "desc").map(([, n]) => n),
    groups: rows.map(text).groupBy(([, n]) => byKey(n)).sortBy(([, n]) => -n).flatMapGroups((key, [[, n]]) => [[key, n]]),
    oneKey: rows.take(2).join(rows.map(text), () => 0, () => 0).map(([a, [, b]]) => a + b),
    ends: rows.groupBy((n) => n % 499, (n) => [n, n]).aggregate(ends),
  };`;
const ENDS = `const last = (a, b) => [a[0], b[1]], ends = agg.define({ start: (v) => v, add: last, merge: last, finish: (v) => v });`;

test("large groups, and a reducer that workers share, keep the order", async () => {
  const numbers = range(150_000);
  const output = join(folderWith(), "out");
  const options = { output, workers: 2, splitSize: "200k", conf: { "mapreduce.task.io.sort.mb": 1 } };
  await run(flowAt(LARGE_FLOW, ENDS), { ...options, input: numbersFile(numbers.length) });
  const lastOf = (key) => numbers.findLast((n) => n % 499 === key);
  expect(resultFiles(output)).toEqual({
    "sorted/part-r-00000": linesOf(numbers.toSorted((a, b) => (b % 3) - (a % 3))),
    "groups/part-r-00000": linesOf(range(499).map((key) => `${key}\t${lastOf(key)}`)),
    "oneKey/part-r-00000": linesOf([...numbers, ...numbers.map((n) => n + 1)]),
    "ends/part-r-00000": linesOf(range(499).map((key) => `${key}\t[${key},${lastOf(key)}]`)),
  });
});
