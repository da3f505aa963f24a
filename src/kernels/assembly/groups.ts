// Keeps every value of a key that repeats, so that the buffer holds and sorts the key only once.
//
// The key's record has a Group for a value. The values go into the buffer's log, which grows downwards:
//
//   log entry = the address of its Group (u32) | length | value
//
// At the spill one pass copies each length and value to the free middle of the buffer, with those of a group side by side.
import { markOf, valueSpan } from "./batch";
import { SortBuffer, valueAt } from "./buffer";
import { afterLength, copyExactly, keep, lengthBytes, readLength, writeLength } from "./bytes";

import { addToSum } from "./table";

const GATHER_BYTES = 2048;
/** Where each entry of that much of the log starts. One has at least five bytes. */
const entries = memory.data(GATHER_BYTES, 4);

/** Where each of their values goes. */
const places = memory.data(GATHER_BYTES, 4);

@unmanaged
export class Group {
  /** A sum, of which the table may hold a part. */
  size: f64;
  /** Set at the spill. */
  start: usize;
}

/** Logs each pair's value for the Group that it is marked with. Returns the first that did not fit, or `to`. */
export function logValues(buffer: SortBuffer, batch: usize, from: i32, to: i32): i32 {
  buffer.groupsEnd = buffer.end;
  buffer.hasTallies = true;
  for (let i = from; i < to; i++) {
    const value = valueSpan(batch, i);
    const length = value.end - value.start;
    const size = lengthBytes(length) + length;
    if (isize(4 + 2 * size) > buffer.room) return i;
    buffer.room -= 4 + 2 * size;
    buffer.log -= 4 + size;
    store<u32>(buffer.log, markOf(batch, i));
    copyExactly(writeLength(buffer.log + 4, length), value.start, length);
    addToSum(buffer.slots, batch, i, size);
  }
  return to;
}

/** Gives the Group of a record the place that starts at `start`, and returns where that ends. */
export function placeGroup(record: usize, start: usize): usize {
  const group = changetype<Group>(valueAt(record));
  group.start = start + usize(group.size);
  return group.start;
}

/**
 * Copies some of the log's values to their groups, which have been placed, and says whether any are left.
 * The log has its newest value first, so each group is filled from its end.
 */
export function gatherGroups(buffer: SortBuffer): bool {
  const end = min(buffer.log + GATHER_BYTES, buffer.logEnd);
  let entry = buffer.log;
  let count = 0;
  for (; entry < end; count++) {
    store<u32>(entries + count * 4, entry);
    entry = afterLength(entry + 4) + readLength(entry + 4);
  }
  store<u32>(entries + count * 4, entry);
  buffer.log = entry;

  // Both the groups and their places are far apart, so each are fetched together.
  let loaded: u32 = 0;
  for (let i = 0; i < count; i++) loaded ^= groupOf(i).start;
  for (let i = 0; i < count; i++) {
    const group = groupOf(i);
    const place = group.start - sizeOf(i);
    group.start = place;
    store<u32>(places + i * 4, place);
  }
  for (let i = 0; i < count; i++) loaded ^= load<u32>(load<u32>(places + i * 4));
  keep(loaded);
  for (let i = 0; i < count; i++) copyExactly(load<u32>(places + i * 4), load<u32>(entries + i * 4) + 4, sizeOf(i));
  return entry < buffer.logEnd;
}

function sizeOf(entry: i32): usize {
  return load<u32>(entries + entry * 4, 4) - load<u32>(entries + entry * 4) - 4;
}

function groupOf(entry: i32): Group {
  return changetype<Group>(load<u32>(load<u32>(entries + entry * 4)));
}
