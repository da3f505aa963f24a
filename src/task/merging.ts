import { Merge } from "../shuffle/merge.ts";
import type { Cursor } from "../shuffle/record.ts";
import type { Run } from "../shuffle/run.ts";
import type { KeyRange } from "../shuffle/segment.ts";
import type { Task } from "./task.ts";

/** One partition of some runs, or a key range of it. */
export interface Share {
  readonly runs: readonly Run[];
  readonly partition: number;
  readonly range?: KeyRange | undefined;
}

/** Gives `work` the records of a share in key order. */
export async function withMerge(
  task: Task,
  { runs, partition, range }: Share,
  work: (cursor: Cursor) => Promise<void>,
): Promise<void> {
  const { progress, identity, plan, shuffle, workspace } = task;
  const beat = (): void => progress.beat();
  const merge = new Merge(workspace.store, plan.keys, runs, partition, range);
  // A map task's progress is in its input, which it has read by the time it merges.
  await work(merge.open(workspace, identity.kind === "reduce" ? progress.advance : beat, beat));
  merge.close();
  shuffle.intermediateMerges += merge.intermediateMerges;
}
