// Makes pairs of converted rows, with keys as their types would write them and values as rows of cells.
import {
  CELL_BILLIONTHS,
  CELL_BYTES,
  CELL_ONE,
  CELL_ONES,
  CELL_VALUE,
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

function cellOf(step: Step, value: Value): f64 {
  if (step.kind === CELL_ONE) return 1;
  if (value.number === f64.NEGATIVE_INFINITY) {
    return step.fieldOrCode === usize(SUM) ? 0 : step.fieldOrCode === usize(MIN) ? -value.number : value.number;
  }
  if (step.kind === CELL_VALUE) return value.number;
  return step.kind === CELL_ONES ? trunc(value.number) : step.kind === CELL_BILLIONTHS ? value.billionths : 1;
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
  let pairs = 0;
  for (let row = rows, end = rows + count * rowBytes; row < end; row += rowBytes) {
    let at: usize = changetype<Row>(row).flags ? 0 : out;
    for (let next = steps; next < cellSteps && at; next += STEP_BYTES) {
      const step = changetype<Step>(next);
      const number = changetype<Value>(row + step.value).number;
      at = writeKeyField(at, step.kind, changetype<Field>(row + step.fieldOrCode), number);
    }
    const keyEnd = at;
    for (let next = cellSteps; next < stepsEnd && at; next += STEP_BYTES) {
      const step = changetype<Step>(next);
      const cell = cellOf(step, changetype<Value>(row + step.value));
      store<f64>(at, cell);
      at = Number.isNaN(cell) ? 0 : at + CELL_BYTES;
    }
    if (!at) continue;
    setPair(batch, pairs++, out, keyEnd, keyEnd, at);
    changetype<Row>(row).flags = TAKEN;
    out = at;
  }
  return pairs;
}
