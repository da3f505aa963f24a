// What a caller of `run` gives and gets.

import type { Settings } from "../job/configuration.ts";
import type { RecordCounts } from "../job/counters.ts";
import type { TaskReport } from "../task/task.ts";
import type { GivenInput } from "./given-inputs.ts";

/** Bytes, or text such as `512m`. */
export type Size = number | string;

type Inputs = GivenInput | readonly GivenInput[];

export interface RunOptions {
  /** Files, folders, globs, streams of bytes or `records`. `-` is standard input. Several inputs are given by name. */
  readonly input: Inputs | Readonly<Record<string, Inputs>>;
  /** A folder that does not exist yet. `-` prints the parts to standard output. */
  readonly output: string;
  /** Values for the job's `params`. */
  readonly params?: Readonly<Record<string, unknown>> | undefined;
  /** Settings by key, as `-D` gives them. The options below win over them. */
  readonly conf?: Settings | undefined;
  /** Files in the layout of core-site.xml. `conf` wins over them. */
  readonly confFiles?: readonly string[] | undefined;
  /** Side files for `ctx.sideFile`, each `PATH` or `PATH#NAME`. */
  readonly files?: readonly string[] | undefined;
  /** Where the tasks run. Either runner takes local paths and `hdfs://` ones. */
  readonly runner?: "local" | "yarn" | undefined;
  /** A .tar.gz of Node.js, for a cluster that has none. */
  readonly nodeArchive?: string | undefined;
  /** Of the output: `gzip`, `deflate`, `snappy` or `none`. */
  readonly compress?: string | undefined;
  /** Whether to replace the output of an earlier job, once the new one is complete. */
  readonly overwrite?: boolean | undefined;
  /** Whether to take over the finished tasks of an earlier run of this call, and to keep this one's however it stops. */
  readonly resume?: boolean | undefined;
  /** How many records that cannot be read, or that make map throw, to set aside. */
  readonly skipBad?: number | undefined;
  /** Whether the run's record names the keys that map emitted most. They may be data that the output leaves out. */
  readonly recordKeys?: boolean | undefined;
  /** Of the last step. */
  readonly reducers?: number | undefined;
  /** Threads. By default one for each core, as far as `memory` goes. */
  readonly workers?: number | undefined;
  /** For the engine's buffers, over all workers. By default a quarter of the machine's or container's memory. */
  readonly memory?: Size | undefined;
  readonly splitSize?: Size | undefined;
  /** Of the input text. By default UTF-8. */
  readonly encoding?: string | undefined;
  /** Whether to read the sub-folders of input folders. */
  readonly recursive?: boolean | undefined;
  /** Where scratch files go. By default the system's temporary folder. */
  readonly tmpDir?: string | undefined;
  /** Called several times a second, and at the end of each phase. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** Called with a line of news, such as what `resume` found, or the URL that tracks a job on a cluster. */
  readonly onNotice?: ((text: string) => void) | undefined;
  /** Stops the run, which then cleans up and rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

export interface Progress {
  /** From 1. */
  readonly step: number;
  readonly steps: number;
  readonly phase: "sample" | "map" | "reduce";
  readonly bytes: number;
  readonly totalBytes: number;
  readonly tasks: number;
  readonly totalTasks: number;
}

/** Its counts are over all steps. */
export interface RunResult extends TaskReport {
  readonly job: string;
  readonly output: string;
  /** The names of the part files, in order. */
  readonly parts: readonly string[];
  /** The names of the files of named outputs. */
  readonly namedOutputs: readonly string[];
  readonly inputFiles: number;
  /** Files and folders among the input that were passed over, since their names start with `_` or `.`. */
  readonly hiddenFiles: number;
  readonly inputBytes: number;
  readonly outputBytes: number;
  readonly mapTasks: number;
  readonly reducers: number;
  /** Threads used, or on a cluster, nodes. */
  readonly workers: number;
  /** Attempts that failed, and were made up for by another. */
  readonly retries: number;
  /** Tasks that `resume` took over. */
  readonly reusedTasks: number;
  readonly steps: readonly { readonly number: number; readonly reducers: number; readonly records: RecordCounts }[];
  readonly seconds: number;
}
