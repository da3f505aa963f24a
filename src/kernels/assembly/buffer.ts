// The sort buffer holds map output until it is spilled. Records are appended and never move.
//
//   records → | what the sort will need | free | ← log | table
//
//   record = key length, value length (u32 each) | partition | key | value
//
// The partition is the first 0 to 3 bytes of the key, big-endian, so nothing after this knows of partitions.
// The log is in groups.ts, and the table in table.ts.
import { PADDING_BYTES } from "../layout";
import { keySpan, Span, valueSpan } from "./batch";
import { compare, copy } from "./bytes";

export const HEADER_BYTES: usize = 8;
/** An entry, and a place to move it to. */
export const SORT_BYTES_PER_RECORD: usize = 32;

@unmanaged
export class Record {
  keyLength: usize;
  valueLength: usize;
}

export function keyAt(record: usize): usize {
  return record + HEADER_BYTES;
}

export function valueAt(record: usize): usize {
  return keyAt(record) + changetype<Record>(record).keyLength;
}

export function following(record: usize): usize {
  return valueAt(record) + changetype<Record>(record).valueLength;
}

@unmanaged
export class SortBuffer {
  start: usize;
  end: usize;
  count: i32;
  /** Where the log starts, and where it ends. */
  log: usize;
  logEnd: usize;
  /** The bytes that are neither used nor promised. */
  room: isize;
  /** Bytes left blank before each key, for a partition that is chosen at the spill. */
  blankBytes: usize;
  /** What the caller holds for each record, and for each byte of its key. That counts against the room. */
  recordCost: usize;
  keyByteCost: usize;
  /** Records below this address stand for groups. */
  groupsEnd: usize;
  slots: usize;
  slotCount: usize;
  maxSlots: usize;
  hasTallies: bool;
  /** While the sorted records are taken: the next entry, and what is left of the group before it. */
  nextEntry: i32;
  groupAt: usize;
  groupEnd: usize;
}

export const sortBufferBytes: usize = offsetof<SortBuffer>();

/** Lays an empty buffer out from `start` to `end`. The table takes up to `maxSlots` of 16 bytes after that. */
export function clearBuffer(buffer: SortBuffer, start: usize, end: usize, maxSlots: usize): void {
  buffer.start = start;
  buffer.end = start;
  buffer.groupsEnd = start;
  buffer.count = 0;
  buffer.log = end;
  buffer.logEnd = end;
  buffer.room = isize(end - start) - PADDING_BYTES;
  buffer.slots = end;
  buffer.slotCount = 0;
  buffer.maxSlots = maxSlots;
  buffer.hasTallies = false;
}

export function setCosts(buffer: SortBuffer, blankBytes: usize, recordCost: usize, keyByteCost: usize): void {
  buffer.blankBytes = blankBytes;
  buffer.recordCost = recordCost;
  buffer.keyByteCost = keyByteCost;
}

export function recordCount(buffer: SortBuffer): i32 {
  return buffer.count;
}

export function roomIn(buffer: SortBuffer): isize {
  return buffer.room;
}

/** Returns where the new record's value is, or 0 if there is no room for it. */
export function addRecord(buffer: SortBuffer, key: Span, value: usize, valueLength: usize): usize {
  const keyLength = buffer.blankBytes + key.end - key.start;
  const size = HEADER_BYTES + keyLength + valueLength + SORT_BYTES_PER_RECORD;
  const held = u64(buffer.recordCost) + u64(buffer.keyByteCost) * keyLength;
  // The first record needs room only for itself, or a buffer could be too small for any.
  if (i64(size + (buffer.count ? held : 0)) > i64(buffer.room)) return 0;
  buffer.room = isize(max<i64>(i64(buffer.room) - i64(size + held), 0));
  const record = changetype<Record>(buffer.end);
  record.keyLength = keyLength;
  record.valueLength = valueLength;
  const own = copy(keyAt(buffer.end) + buffer.blankBytes, key.start, key.end - key.start);
  buffer.end = copy(own, value, valueLength);
  buffer.count++;
  return own;
}

/** Makes a record of each pair. Returns the first pair that did not fit, or `to`. */
export function append(buffer: SortBuffer, batch: usize, from: i32, to: i32): i32 {
  for (let i = from; i < to; i++) {
    const value = valueSpan(batch, i);
    if (!addRecord(buffer, keySpan(batch, i), value.start, value.end - value.start)) return i;
  }
  return to;
}

export function setPartition(buffer: SortBuffer, record: usize, partition: u32): void {
  for (let at = buffer.blankBytes; at > 0; partition >>>= 8) store<u8>(keyAt(record) + --at, partition);
}

/** Hadoop's HashPartitioner, for keys that are Text or BytesWritable. */
export function partitionByHash(buffer: SortBuffer, partitions: u32): void {
  for (let record = buffer.start; record < buffer.end; record = following(record)) {
    let hash = 1;
    for (let at = keyAt(record) + buffer.blankBytes, end = valueAt(record); at < end; at++)
      hash = hash * 31 + load<i8>(at);
    setPartition(buffer, record, u32(hash & 0x7fffffff) % partitions);
  }
}

/** A key's partition is the number of bounds that it has reached. `bounds` is an array of spans, in order. */
export function partitionByRange(buffer: SortBuffer, bounds: usize, boundCount: i32): void {
  for (let record = buffer.start; record < buffer.end; record = following(record)) {
    let low = 0;
    for (let high = boundCount; low < high; ) {
      const middle = (low + high) >>> 1;
      const bound = keySpan(bounds, middle);
      if (compare(keyAt(record) + buffer.blankBytes, valueAt(record), bound.start, bound.end) >= 0) low = middle + 1;
      else high = middle;
    }
    setPartition(buffer, record, low);
  }
}
