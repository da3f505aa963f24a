// `results`: runs a job, and gives a program its records as values.
import type { RunOptions } from "../driver/options.ts";
import { openInput } from "../formats/input-file.ts";
import { readSequenceFile } from "../formats/sequence-file/input.ts";
import type { Job } from "../job/job.ts";
import type { FileEntry } from "../storage/file-system.ts";
import type { StepPlan } from "../task/plan.ts";
import type { Reader } from "./job-run.ts";
import { runJob } from "./run.ts";

export interface ResultsOptions<P = Readonly<Record<string, unknown>>>
  extends Omit<RunOptions, "output" | "overwrite" | "resume" | "compress" | "params"> {
  /** Values for the job's `params`. */
  readonly params?: Partial<P> | undefined;
}

/**
 * Runs a job or a flow when the first record is asked for, and yields its records in order: pairs, for a `defineJob`.
 * They wait in scratch files, which are removed when the loop ends, however it does.
 */
export function results<T = unknown>(job: string | URL, options: ResultsOptions): AsyncGenerator<T, void>;
// The compiler explains a mistake by the last signature, so jobs and flows share that one.
/** The same for a job or a flow itself, which runs in the calling thread. */
export function results<K, V, P, IsFlow extends boolean = false>(
  job: Job<never, never, K, V, P> & { readonly isFlow?: IsFlow },
  options: ResultsOptions<NoInfer<P>>,
): AsyncGenerator<IsFlow extends true ? V : [K, V], void>;
export function results(job: string | URL | Job, options: ResultsOptions): AsyncGenerator<unknown, void> {
  return resultsOfRun(job, options);
}

async function* resultsOfRun(job: string | URL | Job, options: ResultsOptions): AsyncGenerator<unknown, void> {
  let reader!: Reader;
  let release = (): void => {};
  const finished = new Promise<Parameters<Reader>>((resolve) => {
    reader = (...given) => {
      resolve(given);
      return new Promise((done) => {
        release = done;
      });
    };
  });
  const running = runJob(job, { ...options, output: "-" }, reader);
  try {
    const [plan, parts] = (await Promise.race([finished, running])) as Parameters<Reader>;
    for (const part of parts) yield* recordsIn(part, plan, options.signal);
  } finally {
    release();
    await running;
  }
}

async function* recordsIn(
  part: FileEntry,
  { spec, outputTypes, conf }: StepPlan,
  signal?: AbortSignal,
): AsyncIterable<unknown> {
  const format = readSequenceFile(outputTypes.key, outputTypes.value);
  for await (const batch of format.read(openInput(part, "utf-8"), { start: 0, end: part.size }, conf)) {
    while (batch.next()) {
      signal?.throwIfAborted();
      yield spec.flow ? batch.value : (spec.output?.resultOf?.(batch.key, batch.value) ?? [batch.key, batch.value]);
    }
  }
}
