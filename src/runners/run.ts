// `run`: finds a job, and has it carried out.
import type { RunOptions, RunResult } from "../driver/options.ts";
import type { Preparation } from "../driver/preparation.ts";
import { prepare } from "../driver/preparation.ts";
import { JobError, UsageError } from "../errors.ts";
import { withSpareThreads } from "../executors/threads/spare-threads.ts";
import { isRemote } from "../storage/hadoop/paths.ts";
import type { JobSource } from "../task/job-source.ts";
import { findJob } from "../task/job-source.ts";
import { withJobFrames } from "../task/stack.ts";
import { JobRun } from "./job-run.ts";

/** `--overwrite` knows a job's output by the marker that this key would turn off. */
const MARKER_KEY = "mapreduce.fileoutputcommitter.marksuccessfuljobs";

/** Returns what a run on YARN would submit, and submits nothing. */
export function run(job: string | URL, options: RunOptions & { readonly dryRun: true }): Promise<string>;
/**
 * Runs a job: the name of a built-in one, or a .ts or .js file whose default export is one.
 * Rejects with a UsageError if the call is wrong, and a JobError if the job fails. Either way there is no output.
 */
export function run(job: string | URL, options: RunOptions): Promise<RunResult>;
export async function run(job: string | URL, options: RunOptions & { readonly dryRun?: boolean }) {
  if (options.dryRun) return dryRunSource(await findJob(job), options);
  const words = [job, options.input].flat().map(String);
  const limits = { memory: options.memory, workers: options.workers };
  return withSpareThreads(
    words,
    () => limits,
    async () => runSource(await findJob(job), options),
  );
}

export async function runSource(source: JobSource, options: RunOptions): Promise<RunResult> {
  try {
    const preparation = await prepare(source, options);
    const { conf, inputs } = preparation;
    const { output, resume } = options;
    if (!output) throw new UsageError("name an output: a new folder, or -");
    if (conf.getBoolean(MARKER_KEY) === false) {
      options.onNotice?.(`howdah: ${MARKER_KEY} has no effect here. An output folder always has _SUCCESS`);
    }
    const onYarn = runsOnYarn(preparation, options);
    const remote = onYarn || [...inputs.values(), output].flat().some((path) => isRemote(path, conf));
    if (resume && remote)
      throw new UsageError("--resume works only on this machine: a run on a cluster keeps no finished tasks");
    if (resume && output === "-") throw new UsageError("--resume needs an output folder");
    const module = remote ? await import("./cluster.ts") : undefined;
    const openCluster = module && ((scratch: string) => new module.Cluster(preparation, options, onYarn, scratch));
    return await new JobRun(preparation, options).complete(openCluster);
  } catch (error) {
    throw error instanceof JobError ? withJobFrames(error, source.bundle?.sourceMap) : error;
  }
}

export async function dryRunSource(source: JobSource, options: RunOptions): Promise<string> {
  const preparation = await prepare(source, options);
  if (!runsOnYarn(preparation, options)) throw new UsageError("--dry-run needs --runner yarn");
  return (await import("../executors/yarn/dry-run.ts")).dryRun(preparation, options);
}

function runsOnYarn({ conf }: Preparation, { nodeArchive }: RunOptions): boolean {
  const runner = conf.get("mapreduce.framework.name") ?? "local";
  if (runner !== "local" && runner !== "yarn") {
    throw new UsageError(`--runner, or mapreduce.framework.name, must be local or yarn, not ${runner}`);
  }
  if (runner === "local" && nodeArchive !== undefined) throw new UsageError("--node-archive needs --runner yarn");
  return runner === "yarn";
}
