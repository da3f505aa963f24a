import { lateEmit } from "../errors.ts";
import type { TaskIdentity } from "../job/context.ts";
import { Counters, type CounterValues, noRecords, type RecordCounts } from "../job/counters.ts";
import type { MergeSpace } from "../shuffle/merge.ts";
import { Spools } from "../shuffle/spool.ts";
import type { HeavyKey } from "./heavy-keys.ts";
import { type OutputFolder, Outputs } from "./outputs.ts";
import type { StepPlan } from "./plan.ts";
import { TaskProgress } from "./progress.ts";

/** The memory and storage that a runner lends to a task. */
export interface Workspace extends MergeSpace {
  readonly bufferBytes: number;
  readonly output: OutputFolder;
  /** Makes a folder for the job's code, which the runner removes. */
  tmpDir(): string;
  /** Hears of a pair that was lost, which may be long after its task was counted as done. */
  onLateEmit(error: Error): void;
  /** Set if the task runs in the caller's thread, which nobody can stop from outside. */
  readonly signal?: AbortSignal | undefined;
}

export interface ShuffleCounts {
  /** Sorted runs written by map tasks. */
  spills: number;
  spilledBytes: number;
  /** Spent sorting and writing them. */
  spillSeconds: number;
  /** Merges to disk, needed when there were too many runs to read at once. */
  intermediateMerges: number;
}

export function noShuffle(): ShuffleCounts {
  return { spills: 0, spilledBytes: 0, spillSeconds: 0, intermediateMerges: 0 };
}

/** What a finished task counted. */
export interface TaskReport {
  readonly records: RecordCounts;
  readonly counters: CounterValues;
  readonly shuffle: ShuffleCounts;
  /** Bad records that were set aside. */
  readonly skipped: number;
  /** Records written to named outputs, which Hadoop's counters leave out. */
  readonly namedRecords: number;
}

/** One attempt at a task: who it is, and what it has counted. */
export class Task {
  readonly counters = new Counters();
  readonly records = noRecords();
  readonly shuffle = noShuffle();
  readonly scratch: Spools;
  readonly outputs: Outputs;
  skipped = 0;
  /** Set by a mapper that needs no more records. */
  hasEnough = false;
  heavyKeys: readonly HeavyKey[] = [];
  #fatal: { error: unknown } | undefined;
  ended = false;

  constructor(
    readonly plan: StepPlan,
    readonly identity: TaskIdentity,
    readonly workspace: Workspace,
    readonly progress: TaskProgress = new TaskProgress(),
  ) {
    this.scratch = new Spools({ ...workspace, onWork: () => progress.beat() });
    this.outputs = new Outputs(plan, identity, workspace.output);
  }

  /** Notes an error that the job's code must not be able to swallow, such as a full disk, and returns it. */
  fatal(error: unknown): unknown {
    this.#fatal ??= { error };
    return error;
  }

  emittedLate(): Error {
    const error = lateEmit();
    this.workspace.onLateEmit(error);
    return error;
  }

  throwIfFatal(): void {
    this.workspace.signal?.throwIfAborted();
    if (this.#fatal) throw this.#fatal.error;
  }

  /** From here on an emit is refused, since its buffer belongs to the next task. */
  end(): TaskReport {
    this.ended = true;
    this.scratch.release();
    const { records, shuffle, skipped } = this;
    return { records, counters: this.counters.values(), shuffle, skipped, namedRecords: this.outputs.namedRecords };
  }
}

/** As in "reduce 3". */
export function taskName({ kind, index }: Pick<TaskIdentity, "kind" | "index">, plan: StepPlan): string {
  return `${kind} ${index}${plan.step > 0 || !plan.last ? ` of step ${plan.step + 1}` : ""}`;
}
