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

const GATHER_BYTES = 2048;
/** Where each entry of that much of the log starts. One has at least five bytes. */
const entries = memory.data(GATHER_BYTES, 4);

@unmanaged
export class Group {
  size: usize;
  /** Set at the spill. */
  start: usize;
}

/** Logs each pair's value for the Group that it is marked with. Returns the first that did not fit, or `to`. */
export function logValues(buffer: SortBuffer, batch: usize, from: i32, to: i32): i32 {
  buffer.groupsEnd = buffer.end;
  let loaded: u32 = 0;
  for (let i = from; i < to; i++) loaded ^= load<u32>(markOf(batch, i));
  keep(loaded);
  for (let i = from; i < to; i++) {
    const value = valueSpan(batch, i);
    const length = value.end - value.start;
    const size = lengthBytes(length) + length;
    if (isize(4 + 2 * size) > buffer.room) return i;
    buffer.room -= 4 + 2 * size;
    buffer.log -= 4 + size;
    store<u32>(buffer.log, markOf(batch, i));
    copyExactly(writeLength(buffer.log + 4, length), value.start, length);
    changetype<Group>(markOf(batch, i)).size += size;
  }
  return to;
}

/** Gives the Group of a record the place that starts at `start`, and returns where that ends. */
export function placeGroup(record: usize, start: usize): usize {
  const group = changetype<Group>(valueAt(record));
  group.start = start + group.size;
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
  for (let i = 0; i < count; i++) loaded ^= load<u32>(groupOf(i).start - 4);
  keep(loaded);
  for (let i = 0; i < count; i++) {
    const value: usize = load<u32>(entries + i * 4) + 4;
    const size = load<u32>(entries + i * 4, 4) - value;
    groupOf(i).start -= size;
    copyExactly(groupOf(i).start, value, size);
  }
  return entry < buffer.logEnd;
}

function groupOf(entry: i32): Group {
  return changetype<Group>(load<u32>(load<u32>(entries + entry * 4)));
}
