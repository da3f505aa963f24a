// A tiny map task finds each of its keys about once, so its table combines nothing, and its spill costs more than its
// mapper. So where there are many, neighbours run as one attempt and fill one table. Each is still a task of its own to
// the job and in the run record, but none has finished until the last has, and they are tried again together.
import { MiB } from "../sizes.ts";
import type { MapWork } from "../task/attempt.ts";
import type { StepPlan } from "../task/plan.ts";
import { mapBytes } from "./map-plan.ts";
import type { FinishedTask } from "./step-record.ts";

/** So many attempts keep any number of workers busy, and leave a resumed run little to do again. */
const MIN_ATTEMPTS = 64;
const SHARED_BYTES = 8 * MiB;
const MIN_SHARERS = 4;

export interface MapTask {
  readonly index: number;
  readonly work: MapWork;
}

/** `tasks` have indexes that follow one another. */
export function shareTables(
  { fold, spec, reducers, skipBad }: StepPlan,
  tasks: readonly MapTask[],
): readonly MapTask[] {
  // Only cells give one result however the pairs are divided, and run none of the job's code at a spill.
  if (!fold?.cells || spec.combine || spec.partition || reducers === 0 || skipBad > 0) return tasks;
  const largest = tasks.reduce((most, { work }) => Math.max(most, mapBytes(work)), 1);
  const sharers = Math.floor(Math.min(SHARED_BYTES / largest, tasks.length / MIN_ATTEMPTS));
  if (sharers < MIN_SHARERS) return tasks;
  return Array.from({ length: Math.ceil(tasks.length / sharers) }, (_, i) => {
    const [first, ...rest] = tasks.slice(i * sharers, (i + 1) * sharers);
    return { ...first!, work: { ...first!.work, followers: rest.map(({ work }) => work) } };
  });
}

/** The tasks that one attempt has finished. The first has all of their files. */
export function tasksOf(finished: FinishedTask): FinishedTask[] {
  const { index, work, success, attempts } = finished;
  const followers = (success.followers ?? []).map((report, i) => ({
    index: index + 1 + i,
    work: (work as MapWork).followers![i]!,
    success: { report, inputBytes: 0, heavyKeys: [], files: [] },
    attempts: attempts.slice(-1),
  }));
  return [finished, ...followers];
}
