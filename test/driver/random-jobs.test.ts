// Random jobs on the real engine, with tiny buffers and splits, against a model that sorts an array.
import { serialize } from "node:v8";
import fc from "fast-check";
import { expect, test } from "vitest";
import { folderWith } from "../support/command.ts";
import { jobAt, RAGGED, runOn, runOnText, TINY_BUFFERS } from "../support/jobs.ts";
import { SCALARS, structOf, typeModels } from "../support/type-models.ts";

const PAIRS_PER_LINE = 25;

/** An aggregator that keeps the value that comes first in `sign`'s direction. A missing value is no value. */
const extreme = (sign) => (value, values) => {
  const present = value.source.startsWith("t.optional") ? values.filter((each) => each !== null) : values;
  return value.print(present.toSorted((a, b) => sign * value.compare(a, b))[0] ?? null);
};

/** Each way to reduce: its source, and what it prints for a group. `value` replaces the random value type. */
const REDUCES = {
  identity: { source: () => "" },
  "every value": {
    source: (value) => `outputValue: t.list(${value.source}), reduce: (k, values, ctx) => ctx.emit(k, [...values])`,
    print: (value, values) => values.map((each) => value.print(each)).join(","),
  },
  "the first value, later": {
    source: () => "async reduce(k, values, ctx) { await null; const [first] = values; ctx.emit(k, first); }",
    print: (value, [first]) => value.print(first),
    typed: true,
  },
  // Keeping the ends is associative but not commutative, so it shows any change of order.
  "a combiner": {
    source: (value) => `outputValue: t.list(${value.source}),
      combine(k, values, ctx) { for (const end of ends([...values])) ctx.emit(k, end); },
      reduce: (k, values, ctx) => ctx.emit(k, ends([...values]))`,
    print: (value, values) => `${value.print(values[0])},${value.print(values.at(-1))}`,
  },
  "agg.count": { source: () => "reduce: agg.count()", print: (_, values) => `${values.length}` },
  "agg.sum": {
    source: () => "reduce: agg.sum()",
    print: (_, values) => `${values.reduce((sum, each) => sum + each)}`,
    value: { ...SCALARS.long, values: fc.integer() },
  },
  "agg.min": { source: () => "reduce: agg.min()", print: extreme(1), typed: true },
  "agg.max": { source: () => "reduce: agg.max()", print: extreme(-1), typed: true },
};

const HELPERS = `import { deserialize } from "node:v8";
const ends = (values) => [values[0], values.at(-1)];
const spread = (key, count) => JSON.stringify(key, (_, x) => typeof x === "bigint" ? String(x) : x).length % count;`;
const spread = (key, count) => JSON.stringify(key, (_, x) => (typeof x === "bigint" ? `${x}` : x)).length % count;

function jobsWith(reduce) {
  const keyed = fc.oneof(
    { weight: 2, arbitrary: typeModels().map((key) => ({ key })) },
    fc
      .tuple(fc.array(typeModels(1), { minLength: 2, maxLength: 3 }), fc.integer({ min: 1, max: 2 }))
      .map(([fields, leading]) => ({ key: structOf(fields), group: structOf(fields.slice(0, leading)) })),
  );
  return fc.record({
    keyed,
    value: reduce.value ? fc.constant(reduce.value) : typeModels(),
    partition: fc.constantFrom("", "", "sync", "async"),
    reducers: fc.integer({ min: 1, max: 4 }),
    workers: fc.integer({ min: 1, max: 2 }),
    splitSize: fc.integer({ min: 2000, max: 30_000 }),
    distinctKeys: fc.constantFrom(3, 40, 300),
    seed: fc.integer(),
  });
}

function pairsOf({ keyed: { key, group }, value, distinctKeys, seed }) {
  const sample = (values, numRuns) => fc.sample(values, { seed, numRuns });
  const leads = group ? sample(group.values, 5) : [];
  const keys = sample(key.values, distinctKeys).map((each, i) => (group ? { ...each, ...leads[i % 5] } : each));
  return sample(fc.tuple(fc.constantFrom(...keys), value.values), 600);
}

function filesOf(pairs) {
  const files = { a: "", b: "", c: "" };
  for (let i = 0; i < pairs.length; i += PAIRS_PER_LINE) {
    const line = serialize(pairs.slice(i, i + PAIRS_PER_LINE)).toString("base64");
    files["abc"[Math.floor((3 * i) / pairs.length)]] += `${line}\n`;
  }
  return files;
}

function sourceOf({ keyed: { key, group }, value, partition }, reduce) {
  const picker = `(key, _value, count) => spread(${group ? "key.f0" : "key"}, count)`;
  return [
    `key: ${key.source}, value: ${value.source}`,
    `map(_offset, line, ctx) { for (const [k, v] of deserialize(Buffer.from(line, "base64"))) ctx.emit(k, v); }`,
    group && `groupBy: ${JSON.stringify(group.fields.map((_, i) => `f${i}`))}`,
    partition && `partition: ${partition === "async" ? "async " : ""}${picker}`,
    reduce.source(value),
  ]
    .filter(Boolean)
    .join(",\n");
}

/** The groups of each partition. */
function shuffled({ keyed: { key, group }, partition, reducers }, pairs) {
  const parts = Array.from({ length: reducers }, () => []);
  const grouping = group ?? key;
  for (const pair of pairs.toSorted(([a], [b]) => key.compare(a, b))) {
    const [k] = pair;
    const groups = parts[partition ? spread(group ? k.f0 : k, reducers) : (grouping.hash(k) & 0x7fffffff) % reducers];
    if (groups.length === 0 || grouping.compare(groups.at(-1)[0][0], k) !== 0) groups.push([]);
    groups.at(-1).push(pair);
  }
  return parts;
}

function linesOf({ keyed: { key }, value }, reduce, pairs) {
  const hasValue = value.source !== "t.null" || (reduce.print && !reduce.typed);
  const line = (k, text) => {
    const sides = [...(key.source === "t.null" ? [] : [key.print(k)]), ...(hasValue ? [text] : [])];
    return sides.length > 0 ? `${sides.join("\t")}\n` : "";
  };
  if (!reduce.print) return pairs.map(([k, v]) => line(k, value.print(v))).join("");
  return line(
    pairs[0][0],
    reduce.print(
      value,
      pairs.map(([, v]) => v),
    ),
  );
}

test.each(Object.keys(REDUCES).map((name, seed) => [name, seed]))(
  "random jobs that reduce with %s",
  async (name, seed) => {
    const reduce = REDUCES[name];
    let spilledAndMerged = 0;
    for (const job of fc.sample(jobsWith(reduce), { seed, numRuns: Number(process.env.RANDOM_JOBS ?? 6) })) {
      const { reducers, workers, splitSize } = job;
      const pairs = pairsOf(job);
      const source = sourceOf(job, reduce);
      const options = { reducers, workers, splitSize, conf: { ...TINY_BUFFERS, ...RAGGED } };
      const result = await runOn(jobAt(source, HELPERS), folderWith(filesOf(pairs)), options);

      const parts = shuffled(job, pairs);
      const expected = parts.map((groups) => groups.map((group) => linesOf(job, reduce, group)).join(""));
      expect(Object.values(result.files), source).toEqual(expected);
      expect(result.records, source).toMatchObject({
        MAP_INPUT_RECORDS: pairs.length / PAIRS_PER_LINE,
        MAP_OUTPUT_RECORDS: pairs.length,
        REDUCE_INPUT_GROUPS: parts.flat().length,
        REDUCE_OUTPUT_RECORDS: reduce.print ? parts.flat().length : pairs.length,
      });
      const { spills, intermediateMerges } = result.shuffle;
      if (spills > result.mapTasks && intermediateMerges > reducers) spilledAndMerged++;
    }
    // A job with three keys may fit its buffer.
    expect(spilledAndMerged).toBeGreaterThanOrEqual(2);
  },
);

test.each([
  ["an aggregator", "reduce: agg.sum()", (word, count) => `${word}\t${count}\n`],
  ["the identity", "", (word, count) => `${word}\t1\n`.repeat(count)],
])("two workers that share one reducer's megabytes give one sorted part: %s", async (_name, reduce, linesFor) => {
  const words = Array.from({ length: 150_000 }, (_, i) => `${(i * 7919) % 100_003} and some padding to go with it`);
  const counts = new Map();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const job = jobAt(`key: t.text, value: t.long, map: (_offset, line, ctx) => ctx.emit(line, 1), ${reduce}`);
  const { text, records } = await runOnText(job, words.join("\n"), { workers: 2, memory: "16m" });
  const expected = [...counts.keys()].sort().map((word) => linesFor(word, counts.get(word)));
  expect(text === expected.join("")).toBe(true);
  expect(records.REDUCE_INPUT_GROUPS).toBe(counts.size);
});

// A key that repeats is sorted once, until a long value or a flood of new keys ends that for the rest of the spill.
test.each([
  ["short values", (i) => [`k${(i * i) % 1009}`, `${i}`]],
  ["one key that fills many blocks", (i) => ["k", `${i}`]],
  ["long keys", (i) => [`${"k".repeat(i % 40)}${i % 7}`, `${i}`]],
  ["a long value now and then", (i) => [`k${i % 13}`, `${i}`.padEnd(i % 9001 === 9000 ? 200 : 0, ".")]],
  ["new keys, then old ones", (i) => [`k${i % 5000}`, `${i}`]],
])("values stay in input order through spills, with %s", async (_name, pairOf) => {
  const pairs = Array.from({ length: 60_000 }, (_, i) => pairOf(i));
  const linesOf = (list) => list.map((pair) => `${pair.join("\t")}\n`).join("");
  const job = jobAt(`key: t.text, value: t.text, map: (_offset, line, ctx) => ctx.emit(...line.split("\\t"))`);
  const options = { workers: 1, conf: { "mapreduce.task.io.sort.mb": 0.6 } };
  const { text, shuffle, mapTasks } = await runOnText(job, linesOf(pairs), options);
  expect(text === linesOf(pairs.toSorted(([a], [b]) => (a < b ? -1 : +(a > b))))).toBe(true);
  expect(shuffle.spills).toBeGreaterThan(mapTasks);
});

// Small amounts are tallied in the table, and reach a key's state only when the tally is full or at a spill.
test.each([
  ["agg.sum()", (amounts) => amounts.reduce((sum, each) => sum + each)],
  ["agg.count()", (amounts) => amounts.length],
])("%s is exact for amounts of any size, through a growing table and spills", async (reduce, resultOf) => {
  const AMOUNTS = [1, 0, 255, 1, 256, -1, 254, 2 ** 40, 1, -300, 2];
  const pairs = Array.from({ length: 80_000 }, (_, i) => [i % 2 ? i % 7 : (i * i) % 20_011, AMOUNTS[i % 11]]);
  const groups = [];
  for (const [key] of pairs) groups[key] = [];
  for (const [key, amount] of pairs) groups[key].push(amount);
  const job = jobAt(`key: t.int, value: t.long, reduce: ${reduce},
    map: (_offset, line, ctx) => ctx.emit(...line.split(",").map(Number))`);
  const options = { workers: 1, conf: { "mapreduce.task.io.sort.mb": 0.5 } };
  const { text, shuffle, mapTasks } = await runOnText(job, pairs.join("\n"), options);
  expect(text === groups.map((amounts, key) => `${key}\t${resultOf(amounts)}\n`).join("")).toBe(true);
  expect(shuffle.spills).toBeGreaterThan(mapTasks);
});
