import assert from "node:assert/strict";
import { checkRun, keyRanges, rangeOfPartition, SortingCollector } from "../../dist/internal.js";
import { hadoopPartition, LATIN1, property, sortedByKey, times } from "../kernels/support.ts";
import { Shuffle } from "./support.ts";

/** A few runs of several blocks each. Some keys share more bytes than a separator keeps. */
function largeRuns(random, arena, partitions) {
  const shuffle = new Shuffle(random, arena, { partitions, bufferBytes: random.pick([70_000, 1_000_000]) });
  const prefix = "p".repeat(random.pick([0, 0, 0, 1020, 1100]));
  const pairs = random.pairs(random.int(1, 300)).map(([key, value]) => [prefix + key, value.padEnd(600)]);
  return { shuffle, pairs, runs: shuffle.collect(new SortingCollector(shuffle.setup, LATIN1), pairs) };
}

property("a range gives just its keys", 40, (random, arena) => {
  const { shuffle, pairs, runs } = largeRuns(random, arena, 1);
  const near = (key) => random.pick([key, `${key}\0`, key.slice(0, -1)]).slice(0, 1024);
  const [from, to] = times(2, () => near(random.pick(pairs)[0])).sort();
  assert.deepEqual(
    shuffle.read(runs, { from: Buffer.from(from, "latin1"), to: Buffer.from(to, "latin1") }),
    sortedByKey(pairs.filter(([key]) => key >= from && key < to)),
  );
});

property("the ranges of a partition hold all of it, and part no key", 40, (random, arena) => {
  const partitions = random.pick([1, 3]);
  const { shuffle, pairs, runs } = largeRuns(random, arena, partitions);
  const partition = hadoopPartition(pairs[0][0], partitions);
  const count = random.int(1, 8);
  const ranges = keyRanges(shuffle.store, runs, rangeOfPartition(partition, partitions), () => count);
  const parts = ranges.map((range) => shuffle.read(runs, range));
  assert(ranges.length <= count);
  assert.deepEqual(parts.flat(), sortedByKey(pairs.filter(([key]) => hadoopPartition(key, partitions) === partition)));
  const keys = parts.flatMap((part) => [...new Set(part.map(([key]) => key))]);
  assert.equal(new Set(keys).size, keys.length);
});

property("a merge in several passes leaves only the runs that it was given", 10, (random, arena) => {
  const shuffle = new Shuffle(random, arena, { partitions: 1, bufferBytes: 500 });
  const pairs = random.pairs(100);
  const runs = shuffle.collect(new SortingCollector(shuffle.setup, LATIN1), pairs);
  const [made, removed] = [new Set(), new Set()];
  const { files } = shuffle;
  const write = files.write.bind(files);
  files.write = (path, bytes) => made.add(path) && write(path, bytes);
  files.delete = (path) => removed.add(path);
  shuffle.space.fanIn = random.int(2, 4);
  assert.deepEqual(shuffle.read(runs), sortedByKey(pairs));
  assert(made.size > 0);
  assert.deepEqual(removed, made);
});

property("a run that is changed or cut anywhere is refused by name", 80, (random, arena) => {
  const { shuffle, runs } = largeRuns(random, arena, 1);
  const run = random.pick(runs);
  const path = `scratch/${run.name}`;
  const bytes = Buffer.alloc(run.size);
  shuffle.files.readAt(path, bytes, 0);
  Array.from(checkRun(shuffle.store, run));

  const at = random.pick([random.int(0, 7), random.int(0, run.index - 1), random.int(run.index, run.size - 1)]);
  const cut = random.oneIn(3);
  bytes[at] ^= random.int(1, 255);
  const damaged = cut ? bytes.subarray(0, at) : bytes;
  const readAt = shuffle.files.readAt.bind(shuffle.files);
  shuffle.files.readAt = (file, into, position) =>
    file === path ? damaged.subarray(position).copy(into) : readAt(file, into, position);
  const message = new RegExp(`${run.name} ${cut ? "was cut short" : "is corrupt"} at byte`);
  assert.throws(() => Array.from(checkRun(shuffle.store, run)), message);
  // Only a merge with a bound reads the index.
  assert.throws(() => shuffle.read(runs, at < run.index ? {} : { from: Buffer.alloc(0) }), message);
});
