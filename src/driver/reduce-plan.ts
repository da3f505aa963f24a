// Divides the runs among reduce tasks.

import { succeeds } from "../errors.ts";
import { outputCompression } from "../formats/compression/index.ts";
import { keyRanges } from "../shuffle/key-ranges.ts";
import type { Run } from "../shuffle/run.ts";
import { BLOCK_BYTES, type KeyRange, rangeOfPartition } from "../shuffle/run.ts";
import type { RunStore } from "../shuffle/store.ts";
import { MiB } from "../sizes.ts";
import { sizeOf } from "../storage/file-system.ts";
import { newAttemptId } from "../task/attempt.ts";
import type { StepPlan } from "../task/plan.ts";
import { ByteReader } from "../types/byte-reader.ts";
import type { PendingTask } from "./executor.ts";

/** A key range smaller than this is not worth a task. */
const MIN_RANGE_BYTES = MiB;
/** A range this small keeps its output in memory until its place is known, and leaves no worker idle for long. */
const RANGE_BYTES = 8 * MiB;
/** A task reads part of a block for nothing in each run, so a range should have several blocks of each. */
const RANGE_BLOCKS_PER_RUN = 12;

/** This many visits of a reducer to a run take a tenth of a second, which is no cause for another pass. */
const FEW_VISITS = 2500;
const MAX_MERGED_BYTES = 256 * MiB;

/**
 * Each reducer visits each run. When a visit would find less than a block, neighbouring runs are merged first, so that
 * the cost follows the data and not maps times reducers. Returns the groups to merge, if that is so.
 */
export function planMerges({ reducers }: StepPlan, runs: readonly Run[], workers: number): Run[][] | undefined {
  const bytes = sizeOf(runs);
  const count = Math.max(workers, Math.ceil(bytes / Math.min(reducers * 4 * BLOCK_BYTES, MAX_MERGED_BYTES)));
  if (reducers < 2 || reducers * runs.length <= FEW_VISITS || 4 * count > runs.length) return undefined;
  const length = Math.ceil(runs.length / count);
  return Array.from({ length: Math.ceil(runs.length / length) }, (_, i) => runs.slice(i * length, (i + 1) * length));
}

/** A task for each partition; or, when that would leave workers idle and the job allows it, for each key range. */
export function planReduces(
  plan: StepPlan,
  runs: readonly Run[],
  workers: number,
  store: RunStore | undefined,
): PendingTask[] {
  const workersEach = Math.ceil(workers / plan.reducers);
  const rangeBytes = Math.max(RANGE_BYTES, runs.length * RANGE_BLOCKS_PER_RUN * BLOCK_BYTES);
  const countFor = (bytes: number): number =>
    Math.min(
      workersEach * Math.max(Math.ceil(bytes / rangeBytes / workersEach), 2),
      Math.floor(bytes / MIN_RANGE_BYTES),
    );
  const inRanges = store && workersEach > 1 && sizeOf(runs) >= 2 * MIN_RANGE_BYTES && reducesInRanges(plan);

  return Array.from({ length: plan.reducers }, (_, partition): PendingTask[] => {
    const ranges = inRanges
      ? keyRanges(store, runs, rangeOfPartition(partition, plan.reducers), countFor, (bound) =>
          betweenGroups(plan, bound),
        )
      : [];
    if (ranges.length < 2) return [{ index: partition, work: { kind: "reduce", share: { runs, partition } } }];
    const work = (range: KeyRange) => ({ kind: "reduce" as const, share: { runs, partition, range } });
    if (keepsPieces(plan)) return ranges.map((range) => ({ index: partition, work: work(range) }));
    const stored = `${newAttemptId()}-shared.out`;
    const sizes = new BigInt64Array(new SharedArrayBuffer(8 * ranges.length));
    return ranges.map((range, piece) => ({
      index: partition,
      work: { ...work(range), placement: { stored, piece, sizes } },
    }));
  }).flat();
}

/** What one step of a flow leaves for another may be in any number of files. */
function keepsPieces({ spec, last }: StepPlan): boolean {
  return spec.flow !== undefined && !last;
}

/** Whether a partition can be reduced as several key ranges at once, with the same records as a result. */
function reducesInRanges(plan: StepPlan): boolean {
  const { spec, fold, output, conf } = plan;
  const stateless = spec.flow?.afterReduce ? spec.parallelReduce : fold || !spec.reduce || spec.parallelReduce;
  return (
    Boolean(stateless) && spec.key.byteOrdered && (keepsPieces(plan) || (output.joinable && !outputCompression(conf)))
  );
}

/** Cuts a bound that would part the keys of one group. One that ends inside the group's own bytes cannot. */
function betweenGroups({ group, keys }: StepPlan, bound: Buffer): Buffer {
  const reader = new ByteReader(Buffer.from(bound));
  reader.position = keys.partitionBytes;
  return group && succeeds(() => group.readKey(reader)) ? bound.subarray(0, reader.position) : bound;
}
