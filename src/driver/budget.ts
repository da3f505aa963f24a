// Shares the run's memory among its workers.

import { availableParallelism, totalmem } from "node:os";
import { preview, UsageError } from "../errors.ts";
import type { Configuration } from "../job/configuration.ts";
import { formatSize, MiB, parseSize } from "../sizes.ts";
import type { Budget } from "../task/attempt.ts";
import type { RunOptions, Size } from "./options.ts";

const MIN_WORKER_BYTES = 8 * MiB;

/** A thread costs memory of its own, so by default one is started only if it can have this much to work with. */
const FAIR_WORKER_BYTES = 48 * MiB;

/** A larger buffer misses the processor's caches more than its fewer spills make up for. */
const MAX_BUFFER_BYTES = 256 * MiB;

const DEFAULT_FAN_IN = 512;

export function bytesOf(flag: string, size: Size): number {
  const bytes = typeof size === "string" ? parseSize(size) : Math.floor(size);
  if (bytes === undefined || !(bytes >= 1))
    throw new UsageError(`${flag} must be a size such as 512m, not ${preview(size)}`);
  return bytes;
}

export function budgetOf(options: Pick<RunOptions, "memory" | "workers">, conf: Configuration): Budget {
  const available = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const memory = options.memory === undefined ? available / 4 : bytesOf("--memory", options.memory);
  const workers =
    options.workers ?? Math.max(1, Math.min(availableParallelism(), Math.floor(memory / FAIR_WORKER_BYTES)));
  if (!Number.isInteger(workers) || workers < 1)
    throw new UsageError(`--workers must be at least 1, not ${preview(workers)}`);
  const share = memory / workers;
  if (share < MIN_WORKER_BYTES) {
    throw new UsageError(
      `--memory of ${formatSize(memory)} is too little: each worker needs ${formatSize(MIN_WORKER_BYTES)}. ` +
        "A size takes a unit, as in 512m",
    );
  }
  const sortBytes = (conf.getNumber("mapreduce.task.io.sort.mb") ?? Infinity) * MiB;
  // The rest of the share is for chunks being read and written.
  return {
    memoryBytes: Math.floor(memory),
    workers,
    bufferBytes: Math.floor(Math.max(0, Math.min(0.65 * share, MAX_BUFFER_BYTES, sortBytes))),
    mergeBytes: 0.2 * share,
    fanIn: Math.max(2, Math.floor(conf.getNumber("mapreduce.task.io.sort.factor") ?? DEFAULT_FAN_IN)),
  };
}
