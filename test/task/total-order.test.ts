import { agg, defineJob, runInMemory, t } from "howdah";
import { expect, test } from "vitest";
import { jobAt, runOnText } from "../support/jobs.ts";

/** Distinct numbers below 1,000,003, in no order. */
const scattered = (count) => Array.from({ length: count }, (_, i) => (i * 611_953) % 1_000_003);
const ascending = (numbers) => numbers.toSorted((a, b) => a - b);

function sorted(spec, numbers, keyOf = (n) => n, reducers = 4) {
  const map = (_offset, line, ctx) => ctx.emit(keyOf(+line), +line);
  return runInMemory(defineJob({ value: t.int, map, totalOrder: true, reducers, ...spec }), numbers.join("\n"));
}

function expectBalanced(parts) {
  const fair = parts.flat().length / parts.length;
  for (const { length } of parts) expect(Math.abs(length / fair - 1)).toBeLessThan(0.15);
}

class Backwards {
  constructor(n = 0) {
    this.n = n;
  }
  write = (out) => out.writeInt(this.n);
  readFields = (input) => {
    this.n = input.readInt();
  };
  compareTo = (other) => other.n - this.n;
  hashCode = () => this.n;
  toString = () => `${this.n}`;
}

test.each([
  ["t.int", t.int, (n) => n - 500_000, 1],
  ["t.text", t.text, (n) => `https://example.com/${`${n}`.padStart(7, "0")}`, 1],
  ["t.desc", t.desc(t.double), (n) => n / 7 - 1000, -1],
  ["a Writable", t.writable(Backwards), (n) => new Backwards(n), -1],
])("keys of %s come in order, in even parts", async (_name, key, keyOf, direction) => {
  const numbers = scattered(12_000);
  const { output, parts } = await sorted({ key }, numbers, keyOf);
  expect(output.map(([, n]) => n)).toEqual(numbers.toSorted((a, b) => direction * (a - b)));
  expectBalanced(parts);
});

test.each([
  ["t.text", t.text, (group) => "x".repeat(group)],
  ["t.desc", t.desc(t.int), (group) => -group],
  ["a Writable", t.writable(Backwards), (group) => new Backwards(-group)],
])("a group of %s stays whole", async (_name, type, groupOf) => {
  const numbers = scattered(2000);
  const spec = {
    key: t.struct({ group: type, n: t.int }),
    groupBy: ["group"],
    outputValue: t.list(t.int),
    reduce: (key, values, ctx) => ctx.emit(key, [...values]),
  };
  const { output, parts } = await sorted(spec, numbers, (n) => ({ group: groupOf(n % 40), n }));
  const groups = Array.from({ length: 40 }, (_, group) => ascending(numbers.filter((n) => n % 40 === group)));
  expect(output.map(([, values]) => values)).toEqual(groups);
  expectBalanced(parts);
});

test("a heavy key leaves no part empty", async () => {
  const { parts } = await sorted({ key: t.int }, [...Array(900).fill(0), ...scattered(301).slice(1)]);
  expect(parts.map(({ length }) => length)).toEqual([900, 100, 100, 100]);
});

test("keys that are combined count once", async () => {
  const { parts } = await sorted({ key: t.int, reduce: agg.count() }, [...Array(900).fill(0), ...scattered(400)]);
  expect(parts.map(({ length }) => length)).toEqual([100, 100, 100, 100]);
});

test.each([1, 2, 3])("records without offsets, as in a later step, are weighed too: key -%i", async (heavy) => {
  const pairs = scattered(20_000).flatMap((n, i) => [[n, 0], ...(i % 3 === 0 ? [[-heavy, i]] : [])]);
  const { parts } = await runInMemory(defineJob({ key: t.int, value: t.int, totalOrder: true, reducers: 4 }), pairs);
  expectBalanced(parts);
});

test("fewer keys than parts leave the last ones empty", async () => {
  expect((await sorted({ key: t.int }, [2, 1])).parts).toEqual([[[1, 1]], [[2, 2]], [], []]);
  expect((await sorted({ key: t.int }, [])).parts).toEqual([[], [], [], []]);
});

test("the parts do not depend on how the work is divided, or on the runner", async () => {
  const numbers = scattered(12_000);
  const { parts } = await sorted({ key: t.int }, numbers);
  const job = jobAt("key: t.int, value: t.int, totalOrder: true, reducers: 4, map: (_o, n, ctx) => ctx.emit(+n, +n)");
  for (const options of [{ workers: 1 }, { workers: 2, splitSize: "20k", conf: { "io.sort.mb": 0.1 } }]) {
    const { files } = await runOnText(job, numbers.join("\n"), options);
    expect(Object.values(files)).toEqual(parts.map((part) => part.map(([n]) => `${n}\t${n}\n`).join("")));
  }
});

test("a job cannot pick its own partitions as well", () => {
  expect(() => defineJob({ key: t.int, value: t.int, totalOrder: true, partition: () => 0 })).toThrow(
    "cannot have both",
  );
});
