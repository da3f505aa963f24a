// The pairs of a batch, whose layout is in ../layout.ts.
import { BATCH_PAIRS, KEYS, MARKS, SPAN_BYTES, VALUES } from "../layout";

@unmanaged
export class Span {
  start: usize;
  end: usize;
}

export function keySpan(batch: usize, index: i32): Span {
  return changetype<Span>(batch + KEYS + index * SPAN_BYTES);
}

export function valueSpan(batch: usize, index: i32): Span {
  return changetype<Span>(batch + VALUES + index * SPAN_BYTES);
}

export function markOf(batch: usize, index: i32): usize {
  return load<u32>(batch + index * 4, MARKS);
}

export function setMark(batch: usize, index: i32, mark: usize): void {
  store<u32>(batch + index * 4, mark, MARKS);
}

export function setPair(batch: usize, index: i32, key: usize, keyEnd: usize, value: usize, valueEnd: usize): void {
  keySpan(batch, index).start = key;
  keySpan(batch, index).end = keyEnd;
  valueSpan(batch, index).start = value;
  valueSpan(batch, index).end = valueEnd;
}

/**
 * Adds pairs that lie end to end from `start` to the `count` that a batch has. Each has two int32 from `ends` on: where
 * its key and its value end, counted from `base`. Stops at `last`, at a key's end that is negative, or at a full batch.
 * Returns how many it added.
 */
export function addStaged(batch: usize, count: i32, ends: usize, last: usize, base: usize, start: usize): i32 {
  let index = count;
  for (; ends < last && index < BATCH_PAIRS && load<i32>(ends) >= 0; ends += 8) {
    const keyEnd = base + load<u32>(ends);
    const valueEnd = base + load<u32>(ends, 4);
    setPair(batch, index++, start, keyEnd, keyEnd, valueEnd);
    start = valueEnd;
  }
  return index - count;
}

/** Gives some pairs one value. It may give the next pair that value too. */
export function shareValue(batch: usize, from: i32, to: i32, start: usize, end: usize): void {
  const spans = i64x2.splat(i64(start) | (i64(end) << 32));
  for (let i = from; i < to; i += 2) v128.store(changetype<usize>(valueSpan(batch, i)), spans);
}
