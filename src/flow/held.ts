// The datasets that a task holds in memory: the small side of `cross`, a broadcast side, and that of `toArray`.
import { ValueError } from "../errors.ts";
import { openInput } from "../formats/input-file.ts";
import { readSequenceFile } from "../formats/sequence-file/input.ts";
import type { Operation } from "../job/flow-step.ts";
import { formatSize, MiB } from "../sizes.ts";
import { sizeOf } from "../storage/file-system.ts";
import { anyValue } from "../types/dynamic.ts";
import type { Node } from "./nodes.ts";
import { failed } from "./operation.ts";
import type { Scope } from "./scope.ts";

const MAX_RECORDS = 2_000_000;
/** As they are encoded. It is below the limit on one record, which is what `toArray` makes of them. */
const MAX_BYTES = 60 * MiB;

export function checkHeld(records: number, bytes: number, advice: string): void {
  if (records <= MAX_RECORDS && bytes <= MAX_BYTES) return;
  const limit = records > MAX_RECORDS ? "2,000,000 records" : formatSize(MAX_BYTES);
  throw new ValueError(`a dataset that is held in memory can have ${limit}, and this one has more. ${advice}`);
}

/** What this thread has made of the sides of its current step. */
let cache: { readonly files: string; readonly values: WeakMap<object, unknown> } | undefined;

export interface Holding<T> {
  readonly operation: Operation;
  readonly side: Node;
  /** What to do if the side is too large. */
  readonly advice: string;
  create(): T;
  add(held: T, record: unknown): void;
}

/** Reads a side once in each thread. Its records go to many callbacks, so they are frozen. */
export async function hold<T>(holding: Holding<T>, { task, setup }: Scope): Promise<T> {
  const { operation, side, advice } = holding;
  const { plan, workspace, progress } = task;
  const files = JSON.stringify(plan.shared!.sides);
  if (cache?.files !== files) cache = { files, values: new WeakMap() };
  const { values } = cache;
  if (values.has(holding)) return values.get(holding) as T;

  const entries = plan.shared!.sides[setup.sides.indexOf(side)]!;
  const held = holding.create();
  let count = 0;
  try {
    checkHeld(0, sizeOf(entries) - MAX_RECORDS * FRAMING_BYTES, advice);
    for (const entry of entries) {
      const file = openInput(entry, "utf-8", undefined, workspace.store.files);
      for await (const batch of STORED.read(file, { start: 0, end: file.size }, plan.conf)) {
        checkHeld(count, 0, advice);
        for (; batch.next(); count++) holding.add(held, frozen(batch.value));
        progress.beat();
      }
    }
    checkHeld(count, sizeOf(entries) - count * FRAMING_BYTES, advice);
  } catch (error) {
    throw failed(operation, error, undefined);
  }
  values.set(holding, held);
  return held;
}

const STORED = readSequenceFile(anyValue, anyValue);
/** What a SequenceFile adds to a record. */
const FRAMING_BYTES = 17;

function frozen(value: unknown): unknown {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) for (const item of value) frozen(item);
  else for (const name in value) frozen((value as Record<string, unknown>)[name]);
  return Object.freeze(value);
}
