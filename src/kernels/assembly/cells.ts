// Folds the states of numeric aggregators, which are rows of cells: see ../layout.ts.
import { CELL_BYTES, MAX, MIN, SUM } from "../layout";
import { markOf, setMark, valueSpan } from "./batch";
import { keep } from "./bytes";

/** Two cells are folded at once. For each two there are three masks: the lanes of sums, of minima and of maxima. */
const MASKS_BYTES: usize = 48;
const masks = memory.data(8 * i32(MASKS_BYTES), 16);
/** A row that has been folded, until it is known to be good. */
const folded = memory.data(8 * 16, 16);
let rowBytes: usize = 0;

/** To be called before `foldRow`. */
export function useCodes(codes: u32): void {
  rowBytes = 0;
  for (let at = masks; codes; codes >>>= 4, at += MASKS_BYTES, rowBytes += 2 * CELL_BYTES) {
    const two = i64x2.replace_lane(i64x2.splat(codes & 3), 1, (codes >>> 2) & 3);
    v128.store(at, i64x2.eq(two, i64x2.splat(SUM)));
    v128.store(at, i64x2.eq(two, i64x2.splat(MIN)), 16);
    v128.store(at, i64x2.eq(two, i64x2.splat(MAX)), 32);
  }
}

/**
 * Folds one row into another, unless a sum would pass 2^53 or one starts with NaN. Those are left to JavaScript.
 * After an odd number of cells, it writes eight more bytes as they were.
 */
export function foldRow(into: usize, from: usize): bool {
  const length = rowBytes;
  const limit = f64x2.splat(f64.MAX_SAFE_INTEGER);
  let inexact = i64x2.splat(0);
  for (let at: usize = 0, mask = masks; at < length; at += 16, mask += MASKS_BYTES) {
    const own = v128.load(into + at);
    const other = v128.load(from + at);
    // The bytes of a lane that is no cell may be a number so small that adding it takes a hundred cycles.
    const sums = v128.load(mask);
    const sum = f64x2.add(v128.and(own, sums), v128.and(other, sums));
    const lower = v128.and(f64x2.lt(other, own), v128.load(mask, 16));
    const higher = v128.and(f64x2.gt(other, own), v128.load(mask, 32));
    v128.store(folded + at, v128.bitselect(sum, v128.bitselect(other, own, v128.or(lower, higher)), sums));
    inexact = v128.or(inexact, f64x2.gt(f64x2.abs(sum), limit));
  }
  if (v128.any_true(inexact) || (length > 0 && (Number.isNaN(load<f64>(into)) || Number.isNaN(load<f64>(from)))))
    return false;
  for (let at: usize = 0; at < length; at += 16) v128.store(into + at, v128.load(folded + at));
  return true;
}

/** Folds each pair's value into the row that it is marked with. Returns how many it could not: their marks become 0. */
export function foldPairs(batch: usize, from: i32, to: i32, codes: u32): i32 {
  useCodes(codes);
  let loaded: u32 = 0;
  for (let i = from; i < to; i++)
    loaded ^= load<u32>(markOf(batch, i)) ^ load<u32>(markOf(batch, i) + rowBytes - CELL_BYTES);
  keep(loaded);
  let refused = 0;
  for (let i = from; i < to; i++) {
    if (foldRow(markOf(batch, i), valueSpan(batch, i).start)) continue;
    setMark(batch, i, 0);
    refused++;
  }
  return refused;
}
