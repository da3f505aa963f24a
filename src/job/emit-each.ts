// Mappers that only cut their input up. The engine knows them, and gives the kernels whole blocks of lines at once.

import type { Emitter } from "./context.ts";
import type { ByteRange } from "./input-format.ts";

type Line = string | ByteRange;
type Unit = "line" | "word";

export interface Cutting {
  readonly unit: Unit;
  readonly value: unknown;
}

const CUTTINGS = new WeakMap<object, Cutting>();

export function cuttingOf(map: object): Cutting | undefined {
  return CUTTINGS.get(map);
}

function cutting(unit: Unit) {
  return <V>(value: V) => {
    const map = (_offset: number, line: Line, ctx: Pick<Emitter<unknown, V>, "emitBytes" | "emitWords">): void => {
      const { bytes, start, end } =
        typeof line === "string" ? { bytes: Buffer.from(line), start: 0, end: undefined } : line;
      (unit === "word" ? ctx.emitWords : ctx.emitBytes)(bytes, start, end ?? bytes.length, value);
    };
    CUTTINGS.set(map, { unit, value });
    return map;
  };
}

/** Mappers for `read.lines()` or `read.lineBytes()`, and a key of `t.text`, `t.rawText` or `t.bytes`. */
export const emitEach = {
  /** Emits each line as a key, with this value. */
  line: cutting("line"),
  /** Emits each word as a key, with this value. Words are parted by spaces, tabs, line breaks and form feeds. */
  word: cutting("word"),
} as const;
