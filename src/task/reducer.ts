// Feeds sorted records to the job's reducer: its own code, an aggregator, or the identity.
import { preview } from "../errors.ts";
import type { Context } from "../job/context.ts";
import type { Cursor } from "../shuffle/record.ts";
import { ByteReader } from "../types/byte-reader.ts";
import { type Callback, isThenable, withCallback } from "./callbacks.ts";
import { jobFailure } from "./failure.ts";
import { Groups } from "./groups.ts";
import type { Sink, Task } from "./task.ts";

export async function runReducer(task: Task, cursor: Cursor, sink: Sink): Promise<void> {
  const { spec, fold, group } = task.plan;
  if (!spec.reduce) return passThrough(task, cursor, sink);
  const groups = new Groups(task, cursor, fold?.state ?? spec.value, group);
  if (fold) {
    aggregate(task, groups, sink);
  } else {
    const ctx = task.context(sink);
    await withCallback(spec.reduce, "reduce", ctx, (reduce) => reduceGroups("reduce", groups, reduce, ctx));
    task.throwIfFatal();
  }
  task.records.REDUCE_INPUT_GROUPS += groups.groupCount;
  task.records.REDUCE_INPUT_RECORDS += groups.recordCount;
}

/** Calls the job's code on each group. */
export async function reduceGroups(
  activity: string,
  groups: Groups,
  reduce: Callback,
  ctx: Context<unknown, unknown>,
): Promise<void> {
  const untilPending = (): PromiseLike<unknown> | undefined => {
    while (groups.next()) {
      const result = reduce(groups.key(), groups.values() as never, ctx);
      if (isThenable(result)) return result;
    }
    return undefined;
  };
  try {
    for (let pending = untilPending(); pending; pending = untilPending()) await pending;
  } catch (error) {
    throw jobFailure(activity, error, { key: preview(groups.key()) });
  }
}

/** Whether keys can go from the shuffle to the sink without being decoded. */
function keysStayBytes({ plan }: Task, sink: Sink): boolean {
  return plan.keys.byteString !== undefined && plan.keys.byteString === sink.types.key.byteString;
}

function aggregate(task: Task, groups: Groups, sink: Sink): void {
  const fold = task.plan.fold!;
  const { keyBytes } = groups;
  const undecoded = keysStayBytes(task, sink);
  try {
    while (groups.next()) {
      let state = groups.takeValue();
      while (groups.hasValue) state = fold.merge(state, groups.takeValue(), task.scratch);
      if (undecoded) sink.emitBytes(keyBytes.view, 0, keyBytes.length, fold.finish(state), false);
      else sink.emit(groups.key(), fold.finish(state));
    }
  } catch (error) {
    throw jobFailure("reduce", error, { key: preview(groups.key()) });
  }
}

/** Each record keeps its own key, so groups are only counted. */
function passThrough(task: Task, cursor: Cursor, sink: Sink): void {
  const { records, plan } = task;
  const { keys, spec } = plan;
  const group = plan.group ?? (keys.type.byteOrdered ? undefined : keys.type);
  const undecoded = keysStayBytes(task, sink);
  const reader = new ByteReader();
  let lastKey: unknown;
  for (let record = cursor.next(); record; record = cursor.next()) {
    const { keyStart, keyEnd } = record;
    try {
      const value = spec.value.read(reader.over(record, record.valueStart, record.valueEnd));
      const key = undecoded ? undefined : keys.read(record, keyStart, keyEnd);
      const sameGroup =
        record.repeat || (group && records.REDUCE_INPUT_RECORDS > 0 && group.compare(lastKey, key) === 0);
      if (!sameGroup) records.REDUCE_INPUT_GROUPS++;
      records.REDUCE_INPUT_RECORDS++;
      task.progress.beat();
      lastKey = key;
      if (undecoded) sink.emitBytes(record.view, keyStart, keyEnd, value, false);
      else sink.emit(key, value);
    } catch (error) {
      throw jobFailure("reduce", error, { key: preview(keys.read(record, keyStart, keyEnd)) });
    }
  }
}
