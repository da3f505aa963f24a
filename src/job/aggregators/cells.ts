// Describes the folds whose states are only sums, minima and maxima of integers, so that the kernels can do their work.
// Such a state is a row of cells, which can be folded in any order: see kernels/layout.ts.
import {
  CELL_BYTES,
  CELL_PRESENT,
  CELL_VALUE,
  IN_JSON,
  MAX_CELLS,
  MIN,
  PRINT_DATE,
  PRINT_DECIMAL,
  PRINT_INT,
  PRINT_LONG,
  PRINT_UNLESS_ZERO,
  SUM,
} from "../../kernels/layout.ts";
import type { ByteReader } from "../../types/byte-reader.ts";
import type { ByteWriter } from "../../types/byte-writer.ts";
import { t } from "../../types/index.ts";
import type { Codec, Type } from "../../types/type.ts";
import type { Fold } from "./aggregator.ts";

/** A piece of a result as text output prints it: a separator, or one of the cells. */
export type PrintedCell = string | { readonly instruction: number; readonly cell: number };

/** Where the kernels find a cell in a row of a table: CELL_ONE or one of its like, and the fields down to the value. */
export interface CellSource {
  readonly step: number;
  readonly path: readonly string[];
}

export interface Cells<V, S> {
  /** SUM, MIN or MAX for each cell. */
  readonly codes: readonly number[];
  /** Those of values without a declared type are left out, as no table has such a column. */
  readonly sources: readonly CellSource[];
  /** Set if some values have no row. Their states cross the shuffle as they would without cells. */
  readonly fits?: ((value: V) => boolean) | undefined;
  /** Writes the row of one value, which has been checked against its type. */
  write(value: V, out: ByteWriter): void;
  /** It must also take the row of no values. */
  read(input: ByteReader): S;
  /** Set if the result prints as these, with nothing worked out. */
  readonly printed: readonly PrintedCell[] | undefined;
}

/** A copy of a fold may have been given other steps, so it does not keep the description. */
const DESCRIPTIONS = new WeakMap<object, Cells<unknown, unknown>>();

export function withCells<V, S, R>(fold: Fold<V, S, R>, cells: Cells<V, S> | undefined): Fold<V, S, R> {
  if (cells && cells.codes.length <= MAX_CELLS) DESCRIPTIONS.set(fold, cells as Cells<unknown, unknown>);
  return fold;
}

export function cellsOf<V, S>(fold: Fold<V, S, unknown>): Cells<V, S> | undefined {
  return DESCRIPTIONS.get(fold) as Cells<V, S> | undefined;
}

export function writeCell(value: number, out: ByteWriter): void {
  const at = out.extend(CELL_BYTES);
  out.view.setFloat64(at, value, true);
}

export const readCell = (input: ByteReader): number => input.view.getFloat64(input.skip(CELL_BYTES), true);

/** How the kernels print a value of one of our own types. A job's copy of a type may print otherwise. */
export function instructionFor(type: Type<unknown>): number | undefined {
  if (type === t.long || type === t.vlong) return PRINT_LONG;
  if (type === t.date || type === t.timestamp) return PRINT_DATE;
  return type === t.int || type === t.vint ? PRINT_INT : type === t.decimal ? PRINT_DECIMAL : undefined;
}

/** A state that is one integer, which is also the result, as a value of `result`. */
export function oneCell<V>(
  code: number,
  result: Type<unknown>,
  integerOf: (value: V) => number,
  step = CELL_VALUE,
): Cells<V, number> {
  const instruction = instructionFor(result);
  return {
    codes: [code],
    sources: [{ step, path: [] }],
    write: (value, out) => writeCell(integerOf(value), out),
    read: readCell,
    printed: instruction === undefined ? undefined : [{ instruction, cell: 0 }],
  };
}

/** The state is an array of the parts' states. They print between separators, or with `names` as an object of JSON. */
export function joinedCells(
  parts: readonly Cells<unknown, unknown>[],
  separator: string,
  names?: readonly string[],
): Cells<unknown, unknown[]> {
  const printed = parts.map(({ printed }, i) => {
    const before = parts.slice(0, i).reduce((cells, { codes }) => cells + codes.length, 0);
    const moved = printed?.map((piece) =>
      typeof piece === "string"
        ? piece
        : { instruction: piece.instruction | (names ? IN_JSON : 0), cell: before + piece.cell },
    );
    if (!moved || !names) return moved && [...(i > 0 ? [separator] : []), ...moved];
    return [`${i > 0 ? "," : "{"}${JSON.stringify(names[i])}:`, ...moved, i === parts.length - 1 ? "}" : ""];
  });
  const choosy = parts.filter(({ fits }) => fits);
  function allFit(value: unknown): boolean {
    for (let i = 0; i < choosy.length; i++) if (!choosy[i]!.fits!(value)) return false;
    return true;
  }
  return {
    codes: parts.flatMap(({ codes }) => codes),
    sources: parts.flatMap(({ sources }) => sources),
    fits: choosy.length > 0 ? allFit : undefined,
    write(value, out) {
      for (const part of parts) part.write(value, out);
    },
    read: (input) => parts.map((part) => part.read(input)),
    printed: printed.every((pieces) => pieces !== undefined) ? printed.flat() : undefined,
  };
}

/** For values that may be null. With only those, the state is `none`. */
export function cellsOfPresent<V, S>(cells: Cells<V, S>, none: S): Cells<V | null, S> {
  const { codes, sources, fits, printed } = cells;
  // A minimum or maximum of no values is infinite. Any other row needs a cell that counts the values.
  const counter = sources.findIndex(({ step }) => step === CELL_PRESENT);
  const counts = (codes[0] ?? SUM) === SUM && counter < 0;
  return {
    codes: counts ? [...codes, SUM] : codes,
    sources: counts ? [...sources, { step: CELL_PRESENT, path: [] }] : sources,
    fits: fits && ((value) => value === null || fits(value)),
    write(value, out) {
      if (value === null) writeEmptyCells(cells, out);
      else cells.write(value, out);
      if (counts) writeCell(value === null ? 0 : 1, out);
    },
    read(input) {
      const telling = input.view.getFloat64(input.position + Math.max(counter, 0) * CELL_BYTES, true);
      const state = cells.read(input);
      const hasValues = counts ? readCell(input) > 0 : counter < 0 ? Number.isFinite(telling) : telling > 0;
      return hasValues ? state : none;
    },
    printed:
      printed && (counts || counter >= 0)
        ? [{ instruction: PRINT_UNLESS_ZERO, cell: counts ? codes.length : counter }, ...printed]
        : printed,
  };
}

/** Reads the states of a fold as they cross the shuffle: a row of cells, or a NaN and a state that has none. */
export function stateReader<S>({ fits, read }: Cells<never, S>, state: Codec<S>): Codec<S>["read"] {
  if (!fits) return read;
  return (input) => {
    if (!Number.isNaN(input.view.getFloat64(input.position, true))) return read(input);
    readCell(input);
    return state.read(input);
  };
}

/** Writes a state that has no cells. */
export function stateWriter<S>(state: Codec<S>): Codec<S>["write"] {
  return (value, out) => {
    writeCell(Number.NaN, out);
    state.write(value, out);
  };
}

/** The row of no values. */
export function writeEmptyCells({ codes }: Pick<Cells<unknown, unknown>, "codes">, out: ByteWriter): void {
  for (const code of codes) writeCell(code === SUM ? 0 : code === MIN ? Infinity : -Infinity, out);
}

/** The codes as the kernels take them. */
export function codesOf({ codes }: Pick<Cells<unknown, unknown>, "codes">): number {
  return codes.reduceRight((packed, code) => (packed << 2) | code, 0);
}
