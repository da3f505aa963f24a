// A thread takes about as long to start as a job takes to compile and to plan, so the first ones are started meanwhile.
import { addressLimit } from "../../driver/address-space.ts";
import { shareMemory } from "../../driver/budget.ts";
import type { RunOptions } from "../../driver/options.ts";
import { quietly } from "../../errors.ts";
import { Configuration } from "../../job/configuration.ts";
import { MiB } from "../../sizes.ts";
import { disk } from "../../storage/local.ts";
import type { Budget, RunSetup } from "../../task/attempt.ts";
import { isJobFile } from "../../task/job-source.ts";
import { TaskThread } from "./thread.ts";

/** More would only keep the main thread from its own work. */
const MAX_SPARES = 2;
const ONE_TASK_BYTES = 2 * MiB;

const spares: TaskThread[] = [];

/** V8 would give each thread 48 MB for new objects. That is outside the budget, so a small budget gets less. */
function youngGenerationMb({ memoryBytes, workers }: Budget): number {
  return memoryBytes / workers < 64 * MiB ? 12 : 24;
}

/** A built-in job may need no thread at all, unless a file shows that it does. */
function threadsFor(words: readonly string[]): number {
  const found = words.slice(0, 100).flatMap((word) => quietly(() => disk.find(word.replace(/^\w+=/, ""))) ?? []);
  if (found.some((stats) => stats.isFile() && stats.size > ONE_TASK_BYTES)) return MAX_SPARES;
  if (!words.some(isJobFile)) return 0;
  return found.some((stats) => stats.isDirectory()) ? MAX_SPARES : 1;
}

/**
 * Starts threads for a run that `work` is likely to begin. `words` are what the user gave, the job and the input among
 * them. Under `ulimit -v` none is started, since the room for threads has yet to be worked out.
 */
export async function withSpareThreads<T>(
  words: readonly string[],
  limits: () => Pick<RunOptions, "memory" | "workers">,
  work: () => Promise<T>,
): Promise<T> {
  const wanted = spares.length > 0 || addressLimit() < Infinity ? 0 : threadsFor(words);
  // The run itself says what is wrong with its limits.
  const budget = wanted > 0 ? quietly(() => shareMemory(limits(), new Configuration())) : undefined;
  if (!budget) return work();
  while (spares.length < Math.min(wanted, budget.workers)) spares.push(new TaskThread(youngGenerationMb(budget)));
  return work().finally(closeSpareThreads);
}

export function closeSpareThreads(): void {
  for (const thread of spares.splice(0)) void thread.close();
}

export function startThread(setup: RunSetup): TaskThread {
  const youngMb = youngGenerationMb(setup.budget);
  const thread = spares[0]?.youngMb === youngMb ? spares.shift()! : new TaskThread(youngMb);
  thread.assign(setup);
  return thread;
}
