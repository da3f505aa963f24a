// Stretches of a split's records. They let any format be sampled, and be divided finer than its splits go.
import { RecordError } from "../errors.ts";
import type { Batch, InputFormat, Split } from "../job/input-format.ts";
import { readFailure } from "../task/input-failure.ts";
import type { FileSplit, MapInput } from "../task/map-input.ts";
import type { Source, StepPlan } from "../task/plan.ts";

/** The records of a split from number `from` up to `to`. One that cannot be read counts too. */
export interface Excerpt extends FileSplit {
  readonly from: number;
  readonly to: number;
}

export function whole(split: FileSplit): Excerpt {
  return { ...split, from: 0, to: Infinity };
}

/** Moves past a record that is not wanted. Whoever does want a bad one reports it. */
function pass(batch: Batch<unknown, unknown>): boolean {
  try {
    return batch.next();
  } catch (error) {
    if (error instanceof RecordError) return true;
    throw error;
  }
}

export interface Allowance {
  readonly records: number;
  readonly bytes: number;
}

/** As many of a split's first records as are allowed, and whether that leaves any out. */
export async function head(
  { conf }: StepPlan,
  { input }: Source,
  { file, split }: FileSplit,
  { records, bytes }: Allowance,
): Promise<Excerpt & { readonly cut: boolean }> {
  let to = 0;
  let start: number | undefined;
  try {
    for await (const batch of input.read(file, split, conf)) {
      for (; pass(batch); to++) {
        start ??= batch.offset;
        if (to >= records || (batch.offset ?? 0) - (start ?? 0) > bytes) return { file, split, from: 0, to, cut: true };
      }
    }
  } catch (error) {
    throw await readFailure(error, file, input);
  }
  return { file, split, from: 0, to, cut: false };
}

/** The input of a map task that reads only these excerpts. */
export function inputOf(source: Source, excerpts: readonly Excerpt[]): MapInput {
  const input: InputFormat<unknown, unknown, Excerpt> = {
    textual: source.input.textual,
    types: source.input.types,
    async *read(file, { detail }: Split<Excerpt>, conf) {
      const { split, from, to } = detail!;
      let seen = 0;
      for await (const batch of source.input.read(file, split, conf)) {
        while (seen < from && pass(batch)) seen++;
        if (seen < from) continue;
        yield {
          next() {
            if (seen >= to) return false;
            seen++;
            const found = batch.next();
            if (!found) seen--;
            return found;
          },
          get key() {
            return batch.key;
          },
          get value() {
            return batch.value;
          },
          get offset() {
            return batch.offset;
          },
        };
        if (seen >= to) return;
      }
    },
  };
  const splits = excerpts.map((detail) => ({ file: detail.file, split: { ...detail.split, detail } }));
  return { source: { ...source, input }, splits };
}

/** At most `count` items, evenly spaced from the first on. */
export function spread<T>(items: readonly T[], count: number): T[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, i) => items[Math.floor((i * items.length) / length)]!);
}
