// Folds the states of numeric aggregators, which are rows of cells: see ../layout.ts.
import { CELL_BYTES, MIN, SUM } from "../layout";
import { markOf, setMark, valueSpan } from "./batch";
import { keep } from "./bytes";

function isExact(sum: f64): bool {
  return abs(sum) <= f64.MAX_SAFE_INTEGER;
}

/** Folds one row into another, unless a sum would pass 2^53 or one starts with NaN. Those are left to JavaScript. */
export function foldRow(into: usize, from: usize, codes: u32): bool {
  for (let rest = codes, at: usize = 0; rest; rest >>>= 2, at += CELL_BYTES) {
    const sum = load<f64>(into + at) + load<f64>(from + at);
    if ((rest & 3) === SUM ? !isExact(sum) : Number.isNaN(sum)) return false;
  }
  for (let rest = codes, at: usize = 0; rest; rest >>>= 2, at += CELL_BYTES) {
    const own = load<f64>(into + at);
    const other = load<f64>(from + at);
    const code = rest & 3;
    store<f64>(into + at, code === SUM ? own + other : other < own === (code === MIN) ? other : own);
  }
  return true;
}

/** Folds each pair's value into the row that it is marked with. Returns how many it could not: their marks become 0. */
export function foldPairs(batch: usize, from: i32, to: i32, codes: u32): i32 {
  let loaded: u32 = 0;
  for (let i = from; i < to; i++) loaded ^= load<u32>(markOf(batch, i));
  keep(loaded);
  let refused = 0;
  for (let i = from; i < to; i++) {
    if (foldRow(markOf(batch, i), valueSpan(batch, i).start, codes)) continue;
    setMark(batch, i, 0);
    refused++;
  }
  return refused;
}
