// Divides the runs among reduce tasks.

import { outputCompression } from "../formats/compression/index.ts";
import { keyRanges } from "../shuffle/key-ranges.ts";
import type { Run } from "../shuffle/run.ts";
import type { RunStore } from "../shuffle/store.ts";
import { MiB } from "../sizes.ts";
import { sizeOf } from "../storage/file-system.ts";
import type { StepPlan } from "../task/plan.ts";
import type { PendingTask } from "./executor.ts";

/** A key range smaller than this is not worth a task. */
const MIN_RANGE_BYTES = MiB;

/** A task for each partition; or, when that would leave workers idle and the job allows it, for each key range. */
export function planReduces(
  plan: StepPlan,
  runs: readonly Run[],
  workers: number,
  store: RunStore | undefined,
): PendingTask[] {
  const useful = Math.min(workers, Math.floor(sizeOf(runs) / MIN_RANGE_BYTES));
  const rangesEach = reducesInRanges(plan) ? Math.ceil(useful / plan.reducers) : 1;
  return Array.from({ length: plan.reducers }, (_, partition) =>
    (store && rangesEach > 1 ? keyRanges(store, runs, partition, rangesEach) : [undefined]).map((range) => ({
      index: partition,
      work: { kind: "reduce" as const, share: { runs, partition, range } },
    })),
  ).flat();
}

/** Whether a partition can be reduced as several key ranges at once, with the same bytes as a result. */
function reducesInRanges({ spec, fold, group, output, conf }: StepPlan): boolean {
  const stateless = fold !== undefined || !spec.reduce || spec.parallelReduce === true;
  return stateless && !group && spec.key.byteOrdered && output.joinable && !outputCompression(conf);
}
