// Finds the record that a key already has in the sort buffer: open addressing with linear probing.
//
// A slot is 16 bytes, and one instruction compares it with a key's tag:
//
//   a key of up to 11 bytes   its bytes, padded with zeros       | tally | place << 4 | its length
//   a longer key              its hash (8), its length's low (3) | tally | place << 4 | LONG
//
// The place is where the record's value is, counted from the start of the buffer. It is 0 in a vacant slot.
// The tally is one byte of a sum that has yet to be added to the record, which saves most pairs a visit there.

import { MAX_BATCH_PAIRS } from "../layout";
import { keySpan, markOf, setMark, valueSpan } from "./batch";
import { addRecord, following, keyAt, SortBuffer, valueAt } from "./buffer";
import { equal, keep, loadShort } from "./bytes";

const SLOT_BYTES: usize = 16;
const SHORT_BYTES: usize = 11;
const TALLY: usize = 11;
const MAX_TALLY: u32 = 255;
/** A record with a larger sum could not take a full tally exactly. */
const MAX_SUM: i64 = i64(f64.MAX_SAFE_INTEGER) - MAX_TALLY;
const LONG: u32 = 15;
const PLACE_SHIFT: u32 = 4;
const FIRST_SLOTS: usize = 1024;
/** A smaller table is kept nearly empty. With few keys the cost is in a second probe, which the processor cannot foresee. */
const SPARSE_SLOTS: usize = 1 << 16;
/** Up to this size a table grows fourfold, since filling it again costs more than its pages do. */
const SMALL_SLOTS: usize = 1 << 20;

const TAG_BITS = memory.data<i32>([-1, -1, 0xffffff, 15], 16);
const tags = memory.data(MAX_BATCH_PAIRS * 16, 16);
/** For each pair of the last batch, the offset of its slot. */
const offsets = memory.data(MAX_BATCH_PAIRS * 4, 4);

// Odd numbers, drawn at random for each thread, so that no input can be made of keys that collide.
let first: u64 = 0;
let second: u64 = 0;
let third: u64 = 0;

export function seedTable(seeds: usize): void {
  first = load<u64>(seeds) | 1;
  second = load<u64>(seeds, 8) | 1;
  third = load<u64>(seeds, 16) | 1;
}

function scrambled(word: u64): u64 {
  return word ^ (word >>> 32);
}

function absorb(hash: u64, bytes: v128): u64 {
  const low = scrambled(u64(i64x2.extract_lane(bytes, 0)) * first);
  const high = scrambled(u64(i64x2.extract_lane(bytes, 1)) * second);
  return (rotl(hash, 23) ^ low) * third + high;
}

function longTag(key: usize, length: usize): v128 {
  let hash: u64 = length;
  let at: usize = 0;
  for (; at + 32 < length; at += 16) hash = absorb(hash, v128.load(key + at));
  const next = min<usize>(length - at, 16);
  hash = absorb(absorb(hash, loadShort(key + at, next)), loadShort(key + at + 16, length - at - next));
  return i64x2.replace_lane(i64x2.splat(hash), 1, u64(length & 0xffffff) | (u64(LONG) << 32));
}

function tagOf(key: usize, length: usize): v128 {
  return length > SHORT_BYTES ? longTag(key, length) : i32x4.replace_lane(loadShort(key, length), 3, i32(length));
}

/** Where the search for a tag starts, as an offset. `shift` leaves as many top bits as the table needs. */
function offsetOf(tag: v128, shift: u64): usize {
  const mixed = u64(i64x2.extract_lane(tag, 0)) * first + u64(i64x2.extract_lane(tag, 1)) * second;
  return usize((scrambled(mixed) * third) >>> shift) * SLOT_BYTES;
}

function shiftOf(buffer: SortBuffer): u64 {
  return 64 - u64(ctz(buffer.slotCount));
}

function isFull(buffer: SortBuffer): bool {
  if (buffer.slotCount < min(SPARSE_SLOTS, buffer.maxSlots)) return usize(buffer.count) * 16 >= buffer.slotCount;
  return usize(buffer.count) * 5 >= buffer.slotCount * 3;
}

function fillSlot(buffer: SortBuffer, slot: usize, tag: v128, value: usize): void {
  v128.store(slot, tag);
  store<u32>(slot, load<u32>(slot, 12) | (u32(value - buffer.start) << PLACE_SHIFT), 12);
}

/** Enlarges a table that is full, and says whether it could. The old slots are not needed: the records have the keys. */
export function growTable(buffer: SortBuffer): bool {
  if (!isFull(buffer) || buffer.slotCount === buffer.maxSlots) return false;
  addTallies(buffer);
  const wanted = max(FIRST_SLOTS, buffer.slotCount * (buffer.slotCount < SMALL_SLOTS ? 4 : 2));
  buffer.slotCount = min(wanted, buffer.maxSlots);
  const mask = buffer.slotCount * SLOT_BYTES - 1;
  memory.fill(buffer.slots, 0, mask + 1);
  if (isFull(buffer)) return true;
  for (let record = buffer.start; record < buffer.end; record = following(record)) {
    const key = keyAt(record) + buffer.blankBytes;
    const tag = tagOf(key, valueAt(record) - key);
    let offset = offsetOf(tag, shiftOf(buffer));
    while (load<u32>(buffer.slots + offset, 12)) offset = (offset + SLOT_BYTES) & mask;
    fillSlot(buffer, buffer.slots + offset, tag, valueAt(record));
  }
  return true;
}

/**
 * Marks each pair with the address of its key's value in the buffer. A new key gets a record, with a copy of `initial`
 * for a value. Returns the first pair for which there was no room in the buffer or the table, or `to`.
 *
 * It makes three passes, since the processor overlaps the cache misses of a short loop, and those are most of the cost.
 */
export function lookUp(
  buffer: SortBuffer,
  batch: usize,
  from: i32,
  to: i32,
  initial: usize,
  initialLength: usize,
): i32 {
  if (isFull(buffer)) return from;
  const slots = buffer.slots;
  const shift = shiftOf(buffer);
  for (let i = from; i < to; i++) {
    const key = keySpan(batch, i);
    const tag = tagOf(key.start, key.end - key.start);
    v128.store(tags + i * 16, tag);
    store<u32>(offsets + i * 4, offsetOf(tag, shift));
  }

  let loaded: u32 = 0;
  for (let i = from; i < to; i++) loaded ^= load<u32>(slots + load<u32>(offsets + i * 4), 12);
  keep(loaded);

  const start = buffer.start;
  const mask = buffer.slotCount * SLOT_BYTES - 1;
  const tagBits = v128.load(TAG_BITS);
  for (let i = from; i < to; i++) {
    const tag = v128.load(tags + i * 16);
    let value: usize = 0;
    let offset: usize = load<u32>(offsets + i * 4);
    for (; ; offset = (offset + SLOT_BYTES) & mask) {
      const last = load<u32>(slots + offset, 12);
      value = start + (last >>> PLACE_SHIFT);
      if (!last) {
        value = isFull(buffer) ? 0 : addRecord(buffer, keySpan(batch, i), initial, initialLength);
        if (!value) return i;
        fillSlot(buffer, slots + offset, tag, value);
        break;
      }
      if (v128.any_true(v128.xor(v128.and(v128.load(slots + offset), tagBits), tag))) continue;
      if ((last & LONG) !== LONG) break;
      const key = keySpan(batch, i);
      if (equal(value - (key.end - key.start), value, key.start, key.end)) break;
    }
    setMark(batch, i, value);
    store<u32>(offsets + i * 4, offset);
  }
  return to;
}

/**
 * Adds to the sum that a pair's record starts its value with, and says whether that could be done exactly. It is for use
 * straight after `lookUp`: a small amount goes into the tally of the pair's slot, which is in the cache by now.
 */
export function addToSum(slots: usize, batch: usize, index: i32, amount: i64): bool {
  const tally = slots + load<u32>(offsets + index * 4) + TALLY;
  const sum = i64(load<u8>(tally)) + amount;
  if (u64(sum) <= MAX_TALLY) {
    store<u8>(tally, sum);
    return true;
  }
  // Room is left for a tally, which can therefore always be added.
  const total = i64(load<f64>(markOf(batch, index))) + sum;
  if (abs(total) > MAX_SUM) return false;
  store<f64>(markOf(batch, index), f64(total));
  store<u8>(tally, 0);
  return true;
}

/** `foldPairs` for a state of one sum. */
export function tallyPairs(buffer: SortBuffer, batch: usize, from: i32, to: i32): i32 {
  if (!buffer.hasTallies) leaveRoomForTallies(buffer);
  const slots = buffer.slots;
  let refused = 0;
  for (let i = from; i < to; i++) {
    if (addToSum(slots, batch, i, i64(load<f64>(valueSpan(batch, i).start)))) continue;
    setMark(batch, i, 0);
    refused++;
  }
  buffer.hasTallies = true;
  return refused;
}

/**
 * A table that has just grown may lead to a sum above MAX_SUM: one that took in its tally, or a value that was refused.
 * Such a sum gives a full tally back. Few buffers have one, and the records are quicker to walk than the slots.
 */
function leaveRoomForTallies(buffer: SortBuffer): void {
  let record = buffer.start;
  while (record < buffer.end && load<f64>(valueAt(record)) <= f64(MAX_SUM)) record = following(record);
  if (record === buffer.end) return;
  for (let slot = buffer.slots, end = slot + buffer.slotCount * SLOT_BYTES; slot < end; slot += SLOT_BYTES) {
    const cell = buffer.start + (load<u32>(slot, 12) >>> PLACE_SHIFT);
    if (cell === buffer.start || load<f64>(cell) <= f64(MAX_SUM)) continue;
    store<f64>(cell, load<f64>(cell) - f64(MAX_TALLY));
    store<u8>(slot + TALLY, MAX_TALLY);
  }
}

/** Moves the tallies into their records. */
export function addTallies(buffer: SortBuffer): void {
  if (!buffer.hasTallies) return;
  buffer.hasTallies = false;
  const start = buffer.start;
  for (let slot = buffer.slots, end = slot + buffer.slotCount * SLOT_BYTES; slot < end; slot += SLOT_BYTES) {
    // A vacant slot adds nothing to a cell that no one reads, which is quicker than to tell it from the others.
    const place: usize = load<u32>(slot, 12) >>> PLACE_SHIFT;
    const cell = select(start + place, tags, place);
    store<f64>(cell, load<f64>(cell) + f64(load<u8>(slot + TALLY)));
  }
}
