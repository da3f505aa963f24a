import { KeyCodec, MemoryFileSystem, Merge, RunStore, rangeOfPartition } from "../../dist/internal.js";
import { hadoopPartition, kernels, LATIN1, pairsOf, times } from "../kernels/support.ts";

/** One map task's way through the shuffle, with budgets and partitions drawn at random. */
export class Shuffle {
  files = new MemoryFileSystem();
  store = new RunStore(this.files, "scratch", "map");

  constructor(random, arena, { order, partitions, bufferBytes } = {}) {
    this.partitions = partitions ?? random.pick([1, 1, 2, 5, 256, 257, 70_000]);
    this.keys = new KeyCodec(order ? { ...LATIN1, byteOrdered: false, compare: order } : LATIN1, this.partitions);
    const byHash = (buffer) => kernels.partitionByHash(buffer.address, this.partitions);
    this.setup = {
      arena,
      store: this.store,
      keys: this.keys,
      bufferBytes: bufferBytes ?? random.pick([random.int(0, 500), random.int(500, 8000), 60_000, 2_000_000]),
      partitioner: this.partitions > 1 && random.oneIn(2) ? byHash : undefined,
    };
    this.space = {
      arena,
      store: this.store,
      fanIn: random.pick([2, 3, 64]),
      mergeBytes: random.pick([1, 40_000, 2 ** 22]),
    };
  }

  /** Few enough that a tiny buffer does not make thousands of runs. */
  pairCount(random) {
    return random.int(0, Math.min(40 + this.setup.bufferBytes / 10, 1500) | 0);
  }

  collect(collector, pairs) {
    for (const [key, value] of pairs) collector.add(key, value, hadoopPartition(key, this.partitions));
    return collector.finish();
  }

  /** The pairs of a range, without their partitions. */
  read(runs, range = {}, codes = undefined) {
    const merge = new Merge(this.space, this.keys, runs, range);
    const merger = merge.open(
      () => {},
      () => {},
      codes,
    );
    const pairs = [];
    while (merger.nextBatch()) pairs.push(...pairsOf(merger.batch));
    merge.close();
    return pairs.map(([key, value]) => [key.slice(this.keys.partitionBytes), value]);
  }

  /** For the first partition, the last and some that have keys: what a reducer reads, and the pairs that are its own. */
  shares(random, runs, pairs, codes = undefined) {
    const owners = pairs.map(([key]) => hadoopPartition(key, this.partitions));
    const chosen = new Set([0, this.partitions - 1, ...times(2, () => random.pick(owners) ?? 0)]);
    return [...chosen].map((partition) => ({
      found: this.read(runs, rangeOfPartition(partition, this.partitions), codes),
      own: pairs.filter((_, i) => owners[i] === partition),
    }));
  }
}
