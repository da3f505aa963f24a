// What the page and the advice both work out from a record.
import type { RunRecord, StepRecord, TaskRecord } from "../../driver/record.ts";

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

/** The greatest amount, or 0. Unlike `Math.max(...)`, it takes any number of them. */
export function greatest<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((most, item) => Math.max(most, amountOf(item)), 0);
}

export function percent(part: number, whole: number): string {
  const share = whole > 0 ? (100 * part) / whole : 0;
  if (share > 0 && share < 1) return "under 1%";
  return share > 99 && share < 100 ? "over 99%" : `${Math.round(share)}%`;
}

export function tasksOf({ tasks }: StepRecord, kind: TaskRecord["kind"]): TaskRecord[] {
  return tasks.filter((task) => task.kind === kind);
}

/** Over all of a task's attempts. */
export function busySeconds({ attempts }: TaskRecord): number {
  return sum(attempts, ({ start, end }) => Math.max(end - start, 0));
}

/** From the start of the first of some tasks to the end of the last. */
export function spanSeconds(tasks: readonly TaskRecord[]): number {
  const attempts = tasks.flatMap((task) => task.attempts);
  const end = greatest(attempts, (attempt) => attempt.end);
  return greatest(attempts, ({ start }) => end - start);
}

export interface Partition {
  readonly index: number;
  records: number;
  bytes: number;
}

/** What each reducer read. Several tasks may have shared one. */
export function partitionsOf(step: StepRecord): Partition[] {
  const partitions = new Map<number, Partition>();
  for (const { index, inputRecords, inputBytes } of tasksOf(step, "reduce")) {
    const partition = partitions.get(index) ?? { index, records: 0, bytes: 0 };
    partition.records += inputRecords;
    partition.bytes += inputBytes;
    partitions.set(index, partition);
  }
  return [...partitions.values()];
}

/** On YARN the record's workers are nodes, and each runs any number of tasks at once. */
export function workerNoun({ runner }: RunRecord): "node" | "worker" {
  return runner === "yarn" ? "node" : "worker";
}
