// Mappers that only cut their input up. The engine knows them, and gives the kernels whole blocks of lines or rows at once.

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

/** The name of a field of the row, null for no value, or by default the row itself. */
type Part = string | null | undefined;
type PartOf<Row, P extends Part> = P extends keyof Row ? Row[P] : P extends null ? null : Row;

export interface Projection {
  readonly key: Part;
  readonly value: Part;
}

const PROJECTIONS = new WeakMap<object, Projection>();

export function projectionOf(map: object): Projection | undefined {
  return PROJECTIONS.get(map);
}

function row<const K extends Part = undefined, const V extends Part = undefined>(key?: K, value?: V) {
  const partOf = (record: unknown, part: Part): unknown =>
    typeof part === "string" ? (record as Record<string, unknown>)[part] : part === null ? null : record;
  const map = <Row extends Record<Extract<K | V, string>, unknown>>(
    _offset: number,
    record: Row,
    ctx: Pick<Emitter<PartOf<Row, K>, PartOf<Row, V>>, "emit">,
  ): void => ctx.emit(partOf(record, key) as PartOf<Row, K>, partOf(record, value) as PartOf<Row, V>);
  PROJECTIONS.set(map, { key, value });
  return map;
}

/** `line` and `word` are for `read.lines()` or `read.lineBytes()`, and a key of `t.text`, `t.rawText` or `t.bytes`. */
export const emitEach = {
  /** For a reader with `fields`: emits the two fields of these names. Without a name, a struct takes its fields from the row. */
  row,
  /** Emits each line as a key, with this value. */
  line: cutting("line"),
  /** Emits each word as a key, with this value. Words are parted by spaces, tabs, line breaks and form feeds. */
  word: cutting("word"),
} as const;
