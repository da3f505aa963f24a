// The `ctx` that a job's callbacks get.

import { HowdahError, ValueError } from "../errors.ts";
import type { Context, Emitter, NamedOutput } from "../job/context.ts";
import { forEachWord } from "../kernels/scanning.ts";
import { ViewCache } from "../types/bytes.ts";
import type { Sink } from "./sink.ts";
import type { Task } from "./task.ts";

type Ctx = Context<unknown, unknown>;

/** What differs between the contexts of map, combine and reduce. */
export interface Role {
  readonly file?: () => string;
  readonly offset?: () => number | undefined;
  readonly split?: () => Ctx["split"];
  /** Stands between the job and the sink of each named output. */
  readonly through?: ((sink: Sink) => Sink) | undefined;
}

/** Its functions are fields, so that a job can take them out. Its getters are shared, or V8 would make it a dictionary. */
export class TaskContext implements Ctx {
  readonly #task: Task;
  readonly #role: Role;
  readonly #named = new Map<Sink, Emitter<unknown, unknown>>();
  readonly emit: Ctx["emit"];
  readonly emitBytes: Ctx["emitBytes"];
  readonly emitWords: Ctx["emitWords"];
  readonly spool: Ctx["spool"];
  readonly sortedSpool: Ctx["sortedSpool"];
  readonly inputFiles: Ctx["inputFiles"];
  readonly params: Ctx["params"];
  readonly conf: Ctx["conf"];
  readonly task: Ctx["task"];

  constructor(task: Task, sink: Sink, role: Role = {}) {
    this.#task = task;
    this.#role = role;
    ({ emit: this.emit, emitBytes: this.emitBytes, emitWords: this.emitWords } = emitterOf(task, sink));
    ({ spool: this.spool, sortedSpool: this.sortedSpool } = task.scratch);
    ({ inputFiles: this.inputFiles, params: this.params, conf: this.conf } = task.plan);
    this.task = task.identity;
  }

  /** For the engine's own mappers and reducers. */
  static taskOf(ctx: Ctx): Task {
    return (ctx as TaskContext).#task;
  }

  get offset(): number | undefined {
    return this.#role.offset?.();
  }

  get file(): string {
    return this.#role.file?.() ?? "";
  }

  get split(): Ctx["split"] {
    return this.#role.split?.() ?? { start: 0, length: 0 };
  }

  readonly counter: Ctx["counter"] = (group, name) => this.#task.counters.get(group, name);

  readonly progress = (): void => this.#task.progress.beat();

  readonly tmpDir = (): string => this.#task.workspace.tmpDir();

  readonly sideFile = (name: string): string => {
    const { sideFiles } = this.#task.plan;
    if (Object.hasOwn(sideFiles, name)) return sideFiles[name]!;
    const given = Object.keys(sideFiles).join(", ") || "none";
    throw new HowdahError(`there is no side file "${name}". Give it with --files PATH#${name}. The run has: ${given}`);
  };

  readonly output = (name: string, types?: NamedOutput<unknown, unknown>): Emitter<unknown, unknown> => {
    const task = this.#task;
    try {
      const sink = task.outputs.named(name, types);
      if (!this.#named.has(sink)) this.#named.set(sink, emitterOf(task, this.#role.through?.(sink) ?? sink));
      return this.#named.get(sink)!;
    } catch (error) {
      throw escalated(task, error);
    }
  };
}

/** A job may catch a ValueError and go on. Any other error fails the task, caught or not. */
function escalated(task: Task, error: unknown): unknown {
  return error instanceof ValueError ? error : task.fatal(error);
}

function emitterOf(task: Task, sink: Sink): Emitter<unknown, unknown> {
  const views = new ViewCache();
  const { name, byteString } = sink.types.key;
  const checkRange = (method: string, bytes: Uint8Array, start: number, end: number): void => {
    if (task.ended) throw task.emittedLate();
    if (!byteString) throw new TypeError(`${method} needs a key of t.text, t.rawText or t.bytes, not ${name}`);
    if (!((start | 0) === start && (end | 0) === end && start >= 0 && start <= end && end <= bytes.length)) {
      throw new RangeError(`${method} was given the range ${start} to ${end} of ${bytes.length} bytes`);
    }
  };
  return {
    emit(key, value) {
      if (task.ended) throw task.emittedLate();
      try {
        sink.emit(key, value);
      } catch (error) {
        throw escalated(task, error);
      }
    },
    emitWords(bytes, start, end, value) {
      checkRange("emitWords", bytes, start, end);
      try {
        const view = views.of(bytes);
        byteString!.check(view, start, end);
        if (sink.emitWords) sink.emitWords(view, start, end, value);
        else forEachWord(bytes, start, end, (from, to) => sink.emitBytes(view, from, to, value, false));
      } catch (error) {
        throw escalated(task, error);
      }
    },
    emitBytes(bytes, start, end, value) {
      checkRange("emitBytes", bytes, start, end);
      try {
        sink.emitBytes(views.of(bytes), start, end, value, true);
      } catch (error) {
        throw escalated(task, error);
      }
    },
  };
}
