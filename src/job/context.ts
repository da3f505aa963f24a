import type { Configuration } from "./configuration.ts";
import type { Counter } from "./counters.ts";
import type { OutputFormat, OutputTypes } from "./output-format.ts";
import type { Scratch } from "./scratch.ts";

export interface TaskIdentity {
  readonly kind: "map" | "reduce";
  /** From 0. For a reduce task, its partition. */
  readonly index: number;
  /** 0 on the first try. */
  readonly attempt: number;
  /** The job's number of reducers. */
  readonly reducers: number;
}

export interface Emitter<K, V> {
  /** Sends a pair on. Both are copied at once, so later changes to them do not reach the job. */
  readonly emit: (key: K, value: V) => void;
  /** `emit` for a `t.text`, `t.rawText` or `t.bytes` key given as a range of bytes. No string is made. */
  readonly emitBytes: (bytes: Uint8Array, start: number, end: number, value: V) => void;
  /** `emitBytes` for each word of the range. Words are parted by spaces, tabs, line breaks and form feeds. */
  readonly emitWords: (bytes: Uint8Array, start: number, end: number, value: V) => void;
}

/** The types of a named output, and its format if that is not the job's. */
export interface NamedOutput<K, V> extends OutputTypes<K, V> {
  readonly output?: NoInfer<OutputFormat<K, V>> | undefined;
}

/** What a callback can see and do. `K` and `V` are the types it emits, `P` the job's params. */
export interface Context<K, V, P = unknown> extends Emitter<K, V>, Scratch {
  /** Emits straight to the files `NAME-m-00000` or `NAME-r-00000`. A slash in the name makes a sub-folder. */
  readonly output: {
    (name: string): Emitter<K, V>;
    <OwnK, OwnV>(name: string, types: NamedOutput<OwnK, OwnV>): Emitter<OwnK, OwnV>;
  };
  /** The input file of the current record. Empty outside map. */
  readonly file: string;
  /** Where the current record starts in `file`, if its format says. */
  readonly offset: number | undefined;
  /** The stored bytes of `file` that the task is reading. Both are 0 outside map. */
  readonly split: { readonly start: number; readonly length: number };
  /** Every input file of the run, in input order, named as `file` names it in the first step. */
  readonly inputFiles: readonly string[];
  readonly counter: (group: string, name: string) => Counter;
  /** The path of a file given with `--files`. */
  readonly sideFile: (name: string) => string;
  /** Makes a private folder that is removed when the task ends. */
  readonly tmpDir: () => string;
  /** Tells the runner that a task which is slow over one record is still alive. */
  readonly progress: () => void;
  readonly params: P;
  readonly conf: Configuration;
  readonly task: TaskIdentity;
}

/** A callback may return a promise, which is awaited. Any other result is ignored. */
export type Done = unknown;

export type MapFunction<InK, InV, K, V, P = unknown> = (key: InK, value: InV, ctx: Context<K, V, P>) => Done;

/** `values` is read lazily: once, and before the callback ends. */
export type ReduceFunction<K, V, OutK, OutV, P = unknown> = (
  key: K,
  values: Iterable<V>,
  ctx: Context<OutK, OutV, P>,
) => Done;

export interface Lifecycle<K, V, P = unknown> {
  setup?(ctx: Context<K, V, P>): Done;
  /** Runs after the last record, and also after a failure, so it can release what `setup` took. */
  cleanup?(ctx: Context<K, V, P>): Done;
}

/** A mapper with state. One is made for each task. */
export interface Mapper<InK, InV, K, V, P = unknown> extends Lifecycle<K, V, P> {
  map: MapFunction<InK, InV, K, V, P>;
}

/** A reducer with state. One is made for each task. */
export interface Reducer<K, V, OutK, OutV, P = unknown> extends Lifecycle<OutK, OutV, P> {
  reduce: ReduceFunction<K, V, OutK, OutV, P>;
}

export type MapCode<InK, InV, K, V, P = unknown> =
  MapFunction<InK, InV, K, V, P> | (new () => Mapper<InK, InV, K, V, P>);

export type ReduceCode<K, V, OutK, OutV, P = unknown> =
  ReduceFunction<K, V, OutK, OutV, P> | (new () => Reducer<K, V, OutK, OutV, P>);
