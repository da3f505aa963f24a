// A thread takes about as long to start as a job file takes to compile, so the first ones are started meanwhile.
import { availableParallelism } from "node:os";
import { addressLimit } from "../../driver/address-space.ts";
import { succeeds } from "../../errors.ts";
import { MiB } from "../../sizes.ts";
import { disk } from "../../storage/local.ts";
import type { RunSetup } from "../../task/attempt.ts";
import { isJobFile } from "../../task/job-source.ts";
import { TaskThread } from "./thread.ts";

/** V8 would give each thread 48 MB for new objects. That is outside the budget, so a small budget gets less. */
const YOUNG_MB = 24;
const SMALL_YOUNG_MB = 12;
const SMALL_SHARE_BYTES = 64 * MiB;
/** Any budget has room for this many threads. */
const MAX_SPARES = 2;
const ONE_TASK_BYTES = MiB;

const spares: TaskThread[] = [];

function looksLarge(path: string): boolean {
  const stats = succeeds(() => disk.stat(path)) ? disk.find(path) : undefined;
  return stats !== undefined && (stats.isDirectory() || stats.size > ONE_TASK_BYTES);
}

/**
 * Starts threads for a run that `work` is likely to begin. `words` are what the user gave, the job and the input among
 * them. Under `ulimit -v` none is started, since the room for threads has yet to be worked out.
 */
export async function withSpareThreads<T>(words: readonly string[], work: () => Promise<T>): Promise<T> {
  if (!words.some(isJobFile) || spares.length > 0 || addressLimit() < Infinity) return work();
  const count = words.some(looksLarge) ? Math.min(MAX_SPARES, availableParallelism()) : 1;
  while (spares.length < count) spares.push(new TaskThread(YOUNG_MB));
  return work().finally(closeSpareThreads);
}

export function closeSpareThreads(): void {
  for (const thread of spares.splice(0)) void thread.close();
}

export function startThread(setup: RunSetup): TaskThread {
  const isSmall = setup.budget.memoryBytes / setup.budget.workers < SMALL_SHARE_BYTES;
  const thread = isSmall ? new TaskThread(SMALL_YOUNG_MB) : (spares.shift() ?? new TaskThread(YOUNG_MB));
  thread.assign(setup);
  return thread;
}
