import { Merge } from "../shuffle/merge.ts";
import type { Merger } from "../shuffle/merger.ts";
import type { KeyRange, Run } from "../shuffle/run.ts";
import { rangeOfPartition } from "../shuffle/run.ts";
import type { Task } from "./task.ts";

/** What one reduce task reads. */
export interface Share {
  readonly runs: readonly Run[];
  readonly partition: number;
  /** Set if that is only some of the partition's keys. */
  readonly range?: KeyRange | undefined;
}

/** Gives `work` the records of a share in key order. With no partition, it gets all of them. */
export async function withMerge<T>(
  task: Task,
  { runs, partition, range }: Pick<Share, "runs"> & Partial<Share>,
  work: (merger: Merger) => Promise<T> | T,
  codes?: number,
): Promise<T> {
  const { progress, identity, plan, shuffle, workspace } = task;
  const beat = (): void => progress.beat();
  const merge = new Merge(
    workspace,
    plan.keys,
    runs,
    range ?? (partition === undefined ? {} : rangeOfPartition(partition, plan.reducers)),
  );
  // A map task's progress is in its input, which it has read by the time it merges.
  const result = await work(merge.open(identity.kind === "reduce" ? progress.advance : beat, beat, codes));
  merge.close();
  shuffle.intermediateMerges += merge.intermediateMerges;
  return result;
}
