// Starts the thread that looks into a job.

import { tmpdir } from "node:os";
import { Worker } from "node:worker_threads";
import { threadLimits } from "../driver/address-space.ts";
import { budgetOf } from "../driver/budget.ts";
import type { RunOptions } from "../driver/options.ts";
import { listInputs, prepare, setupOf, withSurvey } from "../driver/preparation.ts";
import { JobError } from "../errors.ts";
import { stopThread } from "../executors/threads/stop.ts";
import { WorkFolder } from "../storage/work-folder.ts";
import { jobFailure, unpackError } from "../task/failure.ts";
import type { JobSource } from "../task/job-source.ts";
import { withJobFrames } from "../task/stack.ts";
import type { Answer, Inspections, Request } from "./thread.ts";

/** Carries out an inspection in a thread of its own, since only a thread can be stopped in the middle of a job's code. */
export async function inspect<Name extends keyof Inspections>(
  name: Name,
  source: JobSource,
  options: RunOptions,
  settings: Parameters<Inspections[Name]>[1],
): Promise<Awaited<ReturnType<Inspections[Name]>>> {
  const { tmpDir = tmpdir(), signal } = options;
  const preparation = await prepare(source, options);
  const work = WorkFolder.create(tmpDir);
  try {
    const { folders } = work;
    const listed = await listInputs(preparation, options, folders.scratch);
    const budget = budgetOf(options, preparation.conf);
    const job = {
      ...setupOf(await withSurvey(preparation, options, listed), options, listed),
      budget,
      folders,
      inputs: listed.inputs,
      splitSize: options.splitSize,
    };
    return (await inThread({ name, job, settings }, signal)) as Awaited<ReturnType<Inspections[Name]>>;
  } catch (error) {
    throw error instanceof JobError ? withJobFrames(error, source.bundle?.sourceMap) : error;
  } finally {
    work.remove();
  }
}

async function inThread(request: Request, signal: AbortSignal | undefined): Promise<unknown> {
  signal?.throwIfAborted();
  const worker = new Worker(new URL("inspector.js", import.meta.url), {
    workerData: request,
    resourceLimits: threadLimits(),
  });
  try {
    return await new Promise((resolve, reject) => {
      signal?.addEventListener("abort", () => reject(signal.reason));
      worker.on("message", (answer: Answer) =>
        "error" in answer ? reject(unpackError(answer.error)) : resolve(answer.result),
      );
      worker.on("error", (error) => reject(jobFailure("the job's thread", error)));
      worker.on("exit", (code) => reject(new JobError({ reason: `the job called process.exit(${code})` })));
    });
  } finally {
    await stopThread(worker);
  }
}
