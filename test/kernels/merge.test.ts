import assert from "node:assert/strict";
import { BATCH_PAIRS, MAX, MIN, SUM } from "../../dist/internal.js";
import {
  bytesOfRow,
  compare,
  foldRows,
  heap,
  kernels,
  longestFirst,
  packed,
  pairsOf,
  property,
  read,
  recordsOf,
  rowOf,
  sortedByKey,
  times,
} from "./support.ts";

const MAX_PAIR_BYTES = 2048;

/** Deals pairs out to some runs, of which some may stay empty. */
function runsOf(random, pairs, order) {
  const runs = times(random.pick([1, 2, 3, random.int(4, 17)]), () => []);
  for (const pair of pairs) random.pick(runs).push(pair);
  return runs.map((run) => sortedByKey(run, order));
}

/** Returns each pair with its mark. A run's blocks are written over when it is fed, as they are in the shuffle. */
function mergeAll(random, arena, runs, { orderedBytes = 8, codes, from, to }) {
  const merger = arena.allocate(kernels.mergerBytes(runs.length));
  kernels.openMerger(merger, runs.length, orderedBytes, codes !== undefined, packed(codes ?? []));
  kernels.setRange(merger, ...[from, to].flatMap((bound) => (bound === undefined ? [0, 0] : arena.input(bound))));
  const left = runs.map((run) => [...run]);
  const regions = [];
  const blockPairs = random.pick([1, 10, 2000]);
  const feed = (index) => {
    const blocks = times(random.int(1, 3), () => recordsOf(left[index].splice(0, random.int(1, blockPairs))))
      .filter((records) => records !== "")
      .map((records) => `${Buffer.from(Int32Array.of(records.length, 0).buffer).toString("latin1")}${records}`)
      .join("");
    arena.free(regions[index]);
    regions[index] = arena.allocate(blocks.length);
    heap.bytes.write(blocks, regions[index], "latin1");
    kernels.feed(merger, index, regions[index], regions[index] + blocks.length);
  };
  for (const index of runs.keys()) feed(index);

  const batch = arena.batch();
  const carry = arena.allocate(MAX_PAIR_BYTES);
  const pairs = [];
  for (let carried = 0, folded = 0; ; ) {
    batch.count = kernels.merge(merger, batch.address, carried);
    assert(batch.count <= BATCH_PAIRS);
    const [ended, starved] = [heap.result(0), heap.result(1)];
    folded += heap.result(2);
    pairs.splice(pairs.length - carried, carried, ...pairsOf(batch).map((pair, i) => [...pair, batch.mark(i)]));
    if (ended) return { pairs, folded };
    carried = Math.min(batch.count, 1);
    if (carried) kernels.carryOver(batch.address, batch.count - 1, carry);
    if (starved >= 0) feed(starved);
  }
}

const marked = (pairs) => pairs.map(([key, value], i) => [key, value, Number(key === pairs[i - 1]?.[0])]);
const countFor = (random) => (random.oneIn(10) ? 1500 : random.int(1, 100));

property("merge gives a range of keys in order, and equal keys in the order of their runs", 200, (random, arena) => {
  const pairs = random.pairs(countFor(random));
  const runs = runsOf(random, pairs);
  const [from, to] = times(2, () => random.pick(pairs)[0])
    .sort()
    .map((key) => random.pick([undefined, undefined, key, `${key}\0`, key.slice(0, random.int(0, 9))]));
  const wanted = runs.flat().filter(([key]) => key >= (from ?? "") && (to === undefined || key < to));
  assert.deepEqual(mergeAll(random, arena, runs, { from, to }), { pairs: marked(sortedByKey(wanted)), folded: 0 });
});

property("merge orders keys that part where their prefix or their suffix ends", 200, (random, arena) => {
  const stem = random.bytes(18, random.pick(["\0", "\xff", "\0\x10\xff"]));
  const keyOf = () => stem.slice(0, random.pick([6, 7, 13, 14, 15, 16])) + random.bytes(random.int(0, 2), "\0\x10\xff");
  const runs = runsOf(
    random,
    times(random.int(1, 100), (i) => [keyOf(), `${i}`]),
  );
  assert.deepEqual(mergeAll(random, arena, runs, {}).pairs, marked(sortedByKey(runs.flat())));
});

property("merge asks the comparator about keys of one partition", 100, (random, arena) => {
  const orderedBytes = random.int(0, 3);
  const partitionOf = (key) => key.slice(0, orderedBytes);
  const order = (a, b) => compare(partitionOf(a), partitionOf(b)) || longestFirst(a, b);
  const pairs = random
    .pairs(countFor(random))
    .map(([key, value]) => [random.bytes(orderedBytes, "\0\xff") + key, value]);
  const runs = runsOf(random, pairs, order);
  const keysOfRuns = runs.map((run) => new Set(run.map(([key]) => key)));
  heap.comparator = (a, aKey, aEnd, b, bKey, bEnd) => {
    const [first, second] = [read(aKey, aEnd), read(bKey, bEnd)];
    assert(keysOfRuns[a].has(first) && keysOfRuns[b].has(second));
    return longestFirst(first, second);
  };
  assert.deepEqual(mergeAll(random, arena, runs, { orderedBytes }).pairs, marked(sortedByKey(runs.flat(), order)));
});

property("merge folds the rows of a key while their sums are exact", 100, (random, arena) => {
  const codes = times(random.int(1, 3), () => random.pick([SUM, SUM, MIN, MAX]));
  const huge = random.oneIn(2);
  const pairs = random.keys(countFor(random)).map((key) => [key, bytesOfRow(codes.map(() => random.integer(huge)))]);
  const runs = runsOf(random, pairs);
  const expected = [];
  for (const [key, value] of sortedByKey(runs.flat())) {
    const last = expected.at(-1);
    const row = last?.[0] === key ? foldRows(codes, rowOf(last[1]), rowOf(value)) : undefined;
    if (row?.every(Number.isSafeInteger)) last[1] = bytesOfRow(row);
    else expected.push([key, value]);
  }
  assert.deepEqual(mergeAll(random, arena, runs, { codes }), {
    pairs: marked(expected),
    folded: pairs.length - expected.length,
  });
});
