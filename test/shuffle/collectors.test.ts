import assert from "node:assert/strict";
import {
  CellCollector,
  FoldingCollector,
  GroupingCollector,
  MAX,
  MIN,
  SortingCollector,
  SUM,
} from "../../dist/internal.js";
import {
  bytesOfRow,
  foldByKey,
  foldRows,
  LATIN1,
  longestFirst,
  MAX_SAFE,
  packed,
  property,
  rowOf,
  sortedByKey,
  times,
} from "../kernels/support.ts";
import { Shuffle } from "./support.ts";

/** Now and then with a key or a value that is larger than a block, a write or the stage. */
function pairsFor(random, shuffle) {
  const pairs = random.pairs(shuffle.pairCount(random));
  if (pairs.length > 0 && random.oneIn(4))
    random.pick(pairs)[random.int(0, 1)] += "x".repeat(random.pick([16_300, 40_000, 270_000, 2_200_000]));
  return pairs;
}

for (const [name, Collector, order] of [
  ["sorted records", SortingCollector],
  ["records with their own comparator", SortingCollector, longestFirst],
  ["grouped records", GroupingCollector],
]) {
  property(`${name} reach their partitions as from a stable sort`, 50, (random, arena) => {
    const shuffle = new Shuffle(random, arena, { order });
    const pairs = pairsFor(random, shuffle);
    const runs = shuffle.collect(new Collector(shuffle.setup, LATIN1), pairs);
    assert.equal(
      runs.reduce((sum, { records }) => sum + records, 0),
      pairs.length,
    );
    for (const { found, own } of shuffle.shares(random, runs, pairs)) assert.deepEqual(found, sortedByKey(own, order));
  });
}

property("values keep their order when grouping stops paying", 2, (random, arena) => {
  const shuffle = new Shuffle(random, arena, { partitions: 1, bufferBytes: random.pick([600_000, 4_000_000]) });
  const pairs = times(16_000, (i) => [i % 2000 === 0 ? "again" : `${random.int(0, 2 ** 30)}`, `${i}`]);
  const runs = shuffle.collect(new GroupingCollector(shuffle.setup, LATIN1), pairs);
  assert.deepEqual(shuffle.read(runs), sortedByKey(pairs));
});

property("a fold sees the values of a key in order", 50, (random, arena) => {
  const shuffle = new Shuffle(random, arena);
  const pairs = pairsFor(random, shuffle);
  const join = (state, value) => `${state},${value}`;
  const fold = { state: LATIN1, stateBytes: random.pick([undefined, 16]), start: (value) => value, add: join };
  const runs = shuffle.collect(new FoldingCollector(shuffle.setup, fold, LATIN1, (error) => error), pairs);
  for (const { found, own } of shuffle.shares(random, runs, pairs)) {
    assert.deepEqual(found, sortedByKey(found));
    assert.deepEqual(foldByKey(found, join), foldByKey(own, join));
  }
});

function cellCollector({ setup }, codes) {
  return new CellCollector(
    setup,
    { state: LATIN1 },
    { codes, write: (row, out) => LATIN1.write(bytesOfRow(row), out) },
    LATIN1,
  );
}

property("cells fold to exact results", 80, (random, arena) => {
  const order = random.pick([undefined, undefined, longestFirst]);
  const shuffle = new Shuffle(random, arena, { order });
  const codes = random.oneIn(2) ? [SUM] : times(random.int(1, 4), () => random.pick([SUM, MIN, MAX]));
  const huge = random.oneIn(2);
  const pairs = random.keys(shuffle.pairCount(random)).map((key) => [key, codes.map(() => random.integer(huge))]);
  const runs = shuffle.collect(cellCollector(shuffle, codes), pairs);
  const totals = (rows) =>
    foldByKey(
      rows.map(([key, row]) => [key, row.map(BigInt)]),
      (a, b) => foldRows(codes, a, b),
    );
  for (const { found, own } of shuffle.shares(random, runs, pairs, packed(codes))) {
    assert.deepEqual(found, sortedByKey(found, order));
    assert.deepEqual(totals(found.map(([key, value]) => [key, rowOf(value)])), totals(own));
    if (!huge && !order) assert.equal(found.length, totals(own).size);
  }
});

property("a sum stays exact when a value near 2^53 is the first after a spill", 60, (random, arena, index) => {
  // One size or another is full just as the large value comes.
  const shuffle = new Shuffle(random, arena, { partitions: 1, bufferBytes: 200 + 16 * (index % 60) });
  const ones = times(511, () => ["key", [1]]);
  const others = times(random.int(0, 2), (i) => [`${i}`.repeat(40), [0]]);
  const pairs = [...others, ...ones.slice(others.length), ["key", [MAX_SAFE]], ["key", [2]]];
  const found = shuffle.read(shuffle.collect(cellCollector(shuffle, [SUM]), pairs), {}, SUM);
  const total = (rows) => rows.reduce((sum, [cell]) => sum + BigInt(cell), 0n);
  assert.equal(total(found.map(([, value]) => rowOf(value))), total(pairs.map(([, row]) => row)));
});

property("words and lines that come in bulk are the pairs that they stand for", 50, (random, arena) => {
  const shuffle = new Shuffle(random, arena, { partitions: 1, bufferBytes: random.pick([20_000, 1_000_000]) });
  const collector = new (random.pick([SortingCollector, GroupingCollector]))(shuffle.setup, LATIN1);
  const pairs = times(random.int(1, 8), (i) => {
    const text = random.bytes(random.pick([0, random.length(), 2500]), random.pick(["a \n", "abcdefg\0\xff \t\n"]));
    const bytes = Buffer.from(`<${text}>`, "latin1");
    const range = [new DataView(bytes.buffer, bytes.byteOffset), 1, 1 + text.length];
    const block = { bytes, start: 1, end: 1 + text.length, anyEnding: true };
    const lines = text.match(/[^\n]*\n|[^\n]+/g)?.map((line) => line.replace("\n", "")) ?? [];
    const way = random.pick(["bytes", "words", "word", "line"]);
    if (way === "bytes") collector.addBytes(...range, `${i}`);
    else if (way === "words") collector.addWords(...range, `${i}`);
    else assert.equal(collector.addBlock(block, way, `${i}`), lines.length);
    const keys = { bytes: [text], line: lines }[way] ?? text.match(/[^ \t\n]+/g) ?? [];
    return keys.map((key) => [key, `${i}`]);
  }).flat();
  assert.deepEqual(shuffle.read(collector.finish()), sortedByKey(pairs));
  assert.equal(collector.pairs, pairs.length);
});

property("a pair whose value is refused leaves nothing behind", 20, (random, arena) => {
  const shuffle = new Shuffle(random, arena, { partitions: 1 });
  const write = (value, out) => {
    LATIN1.write(value, out);
    if (value === "bad") throw new Error("refused");
  };
  const collector = new GroupingCollector(shuffle.setup, { write });
  const pairs = random.pairs(shuffle.pairCount(random));
  for (const [key, value] of pairs) {
    collector.add(key, value);
    if (random.oneIn(10)) assert.throws(() => collector.add(key, "bad"), /refused/);
  }
  assert.deepEqual(shuffle.read(collector.finish()), sortedByKey(pairs));
});
