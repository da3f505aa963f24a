import {
  ByteWriter,
  type Context,
  join,
  type ParamValues,
  param,
  type RawRow,
  type SurveyedInput,
  t,
  UsageError,
  ValueError,
  withParams,
} from "howdah";
import { CellWriter } from "./shared/cell-writer.ts";
import { fieldParam, listOf } from "./shared/columns.ts";
import { latin1, writeLatin1 } from "./shared/latin1.ts";
import { exactOutput } from "./shared/lines.ts";
import { hasCell, rowsOf, type Source } from "./shared/rows.ts";
import { PLAIN_LINES, sourceOf, sourceParams } from "./shared/source.ts";

const description = `Join the rows of two inputs on fields: the key, the left's other fields, the right's

  howdah run join --kind left --right-field 2 left=users.tsv right=orders/ joined`;

const params = {
  kind: param.choice(["inner", "left", "full", "anti"], {
    default: "inner",
    description: "Also keep unmatched left rows, or those of both sides; or only unmatched left rows",
  }),
  field: fieldParam("The fields to join on, by name or from 1, between commas (default: 1)"),
  leftField: fieldParam("The same, for the left input alone"),
  rightField: fieldParam("The same, for the right input alone"),
  leftWidth: param.integer({
    optional: true,
    description: "For --kind full without a header: how many fields left rows have (default: a table's, or 2)",
  }),
  ...sourceParams,
};

type Params = ParamValues<typeof params>;
type Sources = readonly [left: Source, right: Source];
type Mapped = Context<Uint8Array, string>;

/** The first byte of a key. Like SQL's NULL, an empty key matches nothing, so each side has its own mark for one. */
const HEADER = 0;
const EMPTY_LEFT = 1;
const EMPTY_RIGHT = 2;
const PRESENT = 3;

/** In a full join a right value is its row as if unmatched, and then an int32 that says where its own fields start. */
const START_BYTES = 4;

async function survey(given: Params, input: SurveyedInput): Promise<Sources> {
  const { field = "1", leftField = field, rightField = field } = given;
  const [left, right] = [listOf(leftField), listOf(rightField)];
  if (left.length === 0 || left.length !== right.length) {
    throw new UsageError(
      `both sides need the same number of fields to join on, not ${left.length} and ${right.length}`,
    );
  }
  return [
    await sourceOf(given, input, { name: "left", columns: left }),
    await sourceOf(given, input, { name: "right", columns: right }),
  ];
}

const otherNames = ({ names, places }: Source): string[] => names.filter((_, i) => !places.includes(i));

/** How many fields beside the key a row of this width has. */
const othersIn = (width: number, { places }: Source): number => Math.max(width - new Set(places).size, 0);

export default withParams({ description, params, survey }, ({ kind, ...given }, sources) => {
  if (given.leftWidth !== undefined && given.leftWidth < 1) throw new UsageError("--left-width must be at least 1");
  const [left, right] = sources ?? [PLAIN_LINES, PLAIN_LINES];
  // An empty table shows no separator.
  const cells = new CellWriter(
    left.width === 0 || (!left.isTable && right.isTable && right.separator === left.separator) ? right : left,
  );
  const hasHeader = left.header !== undefined || right.header !== undefined;
  const leftWidth = left.names.length || (kind === "full" || hasHeader ? (given.leftWidth ?? (left.width || 2)) : 0);
  const rightWidth = right.names.length || (hasHeader ? (right.width ?? 0) : 0);
  const leftOthers = othersIn(leftWidth, left);
  const rightOthers = kind === "anti" ? 0 : othersIn(rightWidth, right);

  function writeHeader(out: ByteWriter): void {
    const { names, places } = left.names.length > 0 ? left : right;
    const namesOf = (source: Source, length: number): string[] => {
      const others = otherNames(source);
      return Array.from({ length }, (_, i) => others[i] ?? "");
    };
    const all = [...places.map((place) => names[place]!), ...namesOf(left, leftOthers), ...namesOf(right, rightOthers)];
    for (const [i, name] of all.entries()) {
      cells.separators(Math.min(i, 1), out);
      out.utf8(cells.cellOf(name));
    }
  }

  /** A left value is the key's fields and its others. A right value is its others, each after a separator. */
  const side = (source: Source, isLeft: boolean, width: number) => ({
    input: rowsOf(source),
    value: latin1,
    map: class {
      readonly #key = new ByteWriter();
      readonly #cell = new ByteWriter();
      readonly #value = new ByteWriter();
      readonly #staysAsWritten = cells.suits(source);

      setup(ctx: Mapped): void {
        if (hasHeader && ctx.task.index === 0) ctx.emit(Uint8Array.of(HEADER), "");
      }

      map(_offset: number, row: RawRow, ctx: Mapped): void {
        if (row.length === 0) return;
        if (!source.isTable && given.separator === undefined && row.length === 1) refuseOtherSeparator(row.text(0));
        const key = this.#keyOf(row);
        const value = this.#valueOf(row);
        if (key.bytes[0] !== PRESENT) ctx.counter("join", "Lines with an empty key, which match nothing").add();
        ctx.emitBytes(key.bytes, 0, key.length, value.bytes.toString("latin1", 0, value.length));
      }

      #keyOf(row: RawRow): ByteWriter {
        const key = this.#key;
        const cell = this.#cell;
        key.length = 0;
        key.byte(PRESENT);
        for (const place of source.places) {
          // A lone field needs nothing to show where it ends.
          const out = source.places.length === 1 ? key : cell;
          cell.length = 0;
          const start = out.length;
          if (hasCell(row, place, source)) row.copyText(place, out);
          if (out.length === start) key.bytes[0] = isLeft ? EMPTY_LEFT : EMPTY_RIGHT;
          if (out === cell) t.rawText.writeKey(cell.contents(), key);
        }
        return key;
      }

      #valueOf(row: RawRow): ByteWriter {
        const { places } = source;
        const out = this.#value;
        const mayStandAlone = !isLeft && kind === "full";
        out.length = 0;
        for (let i = 0; i < places.length && (isLeft || mayStandAlone); i++) {
          cells.separators(Math.min(i, 1), out);
          cells.rewrite(row, places[i]!, out);
        }
        if (mayStandAlone) cells.separators(leftOthers, out);
        const start = out.length;
        const length = width > 0 && row.length > width ? fitted(row, source, width) : row.length;
        for (let i = 0; i < length; i++) {
          if (places.includes(i)) continue;
          cells.separators(1, out);
          if (this.#staysAsWritten) row.copyCell(i, out);
          else cells.rewrite(row, i, out);
        }
        cells.separators(width - length, out);
        if (mayStandAlone) out.int32(start);
        return out;
      }
    },
  });

  const line = new ByteWriter();
  return join({
    kind,
    key: t.rawText,
    left: side(left, true, leftWidth),
    right: side(right, false, right.names.length),
    grouped: hasHeader
      ? (key, _lefts, _rights, ctx) => {
          if (key[0] !== HEADER) return;
          line.length = 0;
          writeHeader(line);
          ctx.emit(line.contents(), null);
        }
      : undefined,
    joined(key, leftRow, rightRow, ctx) {
      if (key[0] === HEADER) return;
      line.length = 0;
      if (leftRow !== null) writeLatin1(leftRow, line);
      if (rightRow === null) {
        cells.separators(rightOthers, line);
      } else if (kind === "full") {
        const end = rightRow.length - START_BYTES;
        const start = leftRow === null ? 0 : Buffer.from(rightRow.slice(end), "latin1").readInt32BE();
        writeLatin1(rightRow.slice(start, end), line);
      } else {
        writeLatin1(rightRow, line);
      }
      ctx.emitBytes(line.bytes, 0, line.length, null);
    },
    outputKey: t.rawText,
    output: exactOutput,
    outputValue: t.null,
    totalOrder: true,
    parallelReduce: true,
  });
});

/** With the wrong separator a whole line is the key, and the join would quietly match nothing. */
function refuseOtherSeparator(onlyField: string): void {
  const other = /[\t,;|]/.exec(onlyField) ?? / /.exec(onlyField);
  if (!other) return;
  throw new ValueError(`the line is one field, but holds ${JSON.stringify(other[0])}. Name the inputs' --separator`);
}

/** The right's fields must start in the same column in every row. So a longer row can only lose what is no data. */
function fitted(row: RawRow, { isTable, names }: Source, width: number): number {
  // The reader has judged a table's row against its header.
  if (isTable && names.length > 0) return width;
  if (names.length === 0) {
    throw new ValueError(`the line has ${row.length} fields. To keep columns in line, add --left-width ${row.length}`);
  }
  for (let i = width; i < row.length; i++) {
    if (row.text(i).trim() !== "")
      throw new ValueError(`the line has ${row.length} fields, but its header has ${width}`);
  }
  return width;
}
