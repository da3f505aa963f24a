// Makes pairs of converted rows, with keys as their types would write them and values as rows of cells.
import {
  CELL_BILLIONTHS,
  CELL_BYTES,
  CELL_ONE,
  CELL_ONES,
  CELL_PRESENT,
  CELL_VALUE,
  HAS_NAN,
  KEY_ENDED_TEXT,
  KEY_INT,
  KEY_LABEL,
  KEY_LONG,
  LABEL_EMPTY,
  LABEL_PLAIN,
  LABEL_TEXT,
  MIN,
  STEP_BYTES,
  SUM,
  TAKEN,
} from "../layout";
import { setPair } from "./batch";
import { copy } from "./bytes";
import { byteAt, Field, Row, Value } from "./rows";

@unmanaged
class Step {
  kind: i32;
  fieldOrCode: usize;
  value: usize;
}

/** A short field takes no loop, whose end the processor would have to guess. It writes up to 32 bytes too many. */
function copyField(out: usize, field: Field): usize {
  const length = field.end - field.start;
  if (length > 32) return copy(out, field.start, length);
  v128.store(out, v128.load(field.start));
  v128.store(out, v128.load(field.start, 16), 16);
  return out + length;
}

function endText(out: usize): usize {
  store<u16>(out, 0);
  return out + 2;
}

/** Returns where it ends, or 0 if JavaScript must write it. */
function writeKeyField(out: usize, kind: i32, field: Field, number: f64): usize {
  if (kind === KEY_LONG) {
    store<i64>(out, bswap(i64(number) ^ i64.MIN_VALUE));
    return out + 8;
  }
  if (kind === KEY_INT) {
    store<i32>(out, bswap(i32(number) ^ i32.MIN_VALUE));
    return out + 4;
  }
  if (kind === KEY_LABEL) {
    store<u8>(out++, number < 0 ? LABEL_EMPTY : i32(number));
    if (number < 0) return out;
    out = copyField(out, field);
    if (number === LABEL_TEXT) return endText(out);
    store<u8>(out, LABEL_PLAIN);
    return out + 1;
  }
  out = copyField(out, field);
  if (kind !== KEY_ENDED_TEXT) return out;
  for (let at = field.start; at < field.end; at++) if (byteAt(at) === 0) return 0;
  return endText(out);
}

/** Writes one cell for each row, `stride` bytes apart. A row that has no such cell is flagged. */
function writeCells(
  kind: i32,
  step: Step,
  rows: usize,
  rowsEnd: usize,
  rowBytes: usize,
  out: usize,
  stride: usize,
): void {
  const code = i32(step.fieldOrCode);
  const place = step.value;
  const empty: f64 =
    kind === CELL_ONE ? 1 : code === SUM ? 0 : code === MIN ? f64.POSITIVE_INFINITY : f64.NEGATIVE_INFINITY;
  for (let row = rows; row < rowsEnd; row += rowBytes, out += stride) {
    const value = changetype<Value>(row + place);
    let cell = value.number;
    if (cell === f64.NEGATIVE_INFINITY) cell = empty;
    else if (kind === CELL_ONES) cell = trunc(cell);
    else if (kind === CELL_BILLIONTHS) cell = value.billionths;
    else if (kind !== CELL_VALUE) cell = 1;
    store<f64>(out, cell);
    if (kind === CELL_BILLIONTHS && Number.isNaN(cell)) changetype<Row>(row).flags |= HAS_NAN;
  }
}

/** Fills a batch with a pair for each row that needs no JavaScript, marks those rows, and returns how many there are. */
export function makePairs(
  rows: usize,
  rowBytes: usize,
  count: i32,
  steps: usize,
  cellSteps: usize,
  stepsEnd: usize,
  out: usize,
  batch: usize,
): i32 {
  const end = rows + count * rowBytes;
  const stride = ((stepsEnd - cellSteps) / STEP_BYTES) * CELL_BYTES;
  for (let next = cellSteps, cell = out; next < stepsEnd; next += STEP_BYTES, cell += CELL_BYTES) {
    const step = changetype<Step>(next);
    // With a constant for its kind, the loop is half as long.
    if (step.kind === CELL_VALUE) writeCells(CELL_VALUE, step, rows, end, rowBytes, cell, stride);
    else if (step.kind === CELL_ONES) writeCells(CELL_ONES, step, rows, end, rowBytes, cell, stride);
    else if (step.kind === CELL_BILLIONTHS) writeCells(CELL_BILLIONTHS, step, rows, end, rowBytes, cell, stride);
    else writeCells(step.kind === CELL_ONE ? CELL_ONE : CELL_PRESENT, step, rows, end, rowBytes, cell, stride);
  }
  let cells = out;
  let pairs = 0;
  out += count * stride;
  for (let row = rows; row < end; row += rowBytes, cells += stride) {
    let at: usize = changetype<Row>(row).flags ? 0 : out;
    for (let next = steps; next < cellSteps && at; next += STEP_BYTES) {
      const step = changetype<Step>(next);
      const number = changetype<Value>(row + step.value).number;
      at = writeKeyField(at, step.kind, changetype<Field>(row + step.fieldOrCode), number);
    }
    if (!at) continue;
    setPair(batch, pairs++, out, at, cells, cells + stride);
    changetype<Row>(row).flags = TAKEN;
    out = at;
  }
  return pairs;
}
