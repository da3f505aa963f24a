// Orders the records of a sort buffer by their keys' bytes. Equal keys stay in the order they were appended.
//
// Records are far apart in memory, so the cost is in visiting them. One visit copies seven bytes of each key into an
// entry, and entries are sorted by radix, most significant bits first. Only keys that tie are visited again.
import { BATCH_PAIRS } from "../layout";
import { setPair } from "./batch";
import { following, keyAt, Record, SORT_BYTES_PER_RECORD, SortBuffer, valueAt } from "./buffer";
import { afterLength, compare, keep, prefixOf, readLength, sharedLength } from "./bytes";
import { Group, placeGroup } from "./groups";

@unmanaged
class Entry {
  /** Seven bytes of the key from some depth, then how many it has from there, up to 8. So a shorter key comes first. */
  digits: u64;
  record: usize;
  keyLength: usize;
}

const ENTRY_BYTES: usize = 16;
const DIGIT_BYTES: usize = 7;
/** Up to this many, insertion beats counting. */
const FEW: usize = 24;
const PREFETCH_RECORDS = 64;
const MAX_RADIX_BITS: u64 = 11;
const COUNTS_BYTES: usize = 4 << 11;
/** The largest bucket is sorted in a loop and the others in calls, so each level has at most half of the entries. */
const allCounts = memory.data(28 * i32(COUNTS_BYTES), 16);

function entryAt(address: usize): Entry {
  return changetype<Entry>(address);
}

function loadDigits(entry: Entry, depth: usize): void {
  const left = entry.keyLength - depth;
  entry.digits = (prefixOf(keyAt(entry.record) + depth, left) & ~0xff) | min<usize>(left, 8);
}

function continues(digits: u64): bool {
  return (digits & 0xff) > DIGIT_BYTES;
}

/** Makes an entry for each record, behind the last one, and returns where they start. */
export function makeEntries(buffer: SortBuffer): usize {
  let at = buffer.end;
  for (let record = buffer.start; record < buffer.end; record = following(record), at += ENTRY_BYTES) {
    entryAt(at).record = record;
    entryAt(at).keyLength = changetype<Record>(record).keyLength;
    loadDigits(entryAt(at), 0);
  }
  buffer.nextEntry = 0;
  buffer.groupAt = 0;
  buffer.groupEnd = 0;
  return buffer.end;
}

export function sortEntries(buffer: SortBuffer): void {
  const size = buffer.count * ENTRY_BYTES;
  sortRange(buffer.end, buffer.end + size, size, 0, allCounts);
}

/** The keys of the range share `depth` bytes. Each entry has a spare place, `toSpare` bytes further on. */
function sortRange(start: usize, end: usize, toSpare: usize, depth: usize, counts: usize): void {
  while (end - start > FEW * ENTRY_BYTES) {
    const varying = varyingBits(start, end);
    if (!varying) {
      if (!continues(entryAt(start).digits)) return;
      depth = deepen(start, end, depth + DIGIT_BYTES);
      continue;
    }
    // Each pass also walks its counts, so a short range takes fewer bits at a time.
    const bits = min<u64>(MAX_RADIX_BITS, 64 - clz<u64>((end - start) / ENTRY_BYTES));
    const shift = u64(max<i64>(64 - i64(clz(varying)) - i64(bits), 0));
    const largest = distribute(start, end, toSpare, shift, usize(1) << usize(bits), counts);
    let largestStart = start;
    for (let bucket = counts, from = start; from < end; bucket += 4) {
      const to: usize = load<u32>(bucket);
      if (bucket === largest) largestStart = from;
      else if (to - from > ENTRY_BYTES) sortRange(from, to, toSpare, depth, counts + COUNTS_BYTES);
      from = to;
    }
    start = largestStart;
    end = load<u32>(largest);
  }
  insertionSort(start, end, depth);
}

function varyingBits(start: usize, end: usize): u64 {
  const first = entryAt(start).digits;
  let varying: u64 = 0;
  for (let at = start; at < end; at += ENTRY_BYTES) varying |= entryAt(at).digits ^ first;
  return varying;
}

/** Loads the digits at which the keys of a range next differ, so that a long common prefix takes one visit. */
function deepen(start: usize, end: usize, depth: usize): usize {
  const first = keyAt(entryAt(start).record) + depth;
  let shared = entryAt(start).keyLength - depth;
  for (let at = start; at < end && shared > 0; at += ENTRY_BYTES) {
    const entry = entryAt(at);
    shared = sharedLength(first, keyAt(entry.record) + depth, min(shared, entry.keyLength - depth));
  }
  for (let at = start; at < end; at += ENTRY_BYTES) loadDigits(entryAt(at), depth + shared);
  return depth + shared;
}

/** A stable counting sort. It leaves in `counts` where each bucket ends, and returns the count of the largest. */
function distribute(start: usize, end: usize, toSpare: usize, shift: u64, buckets: usize, counts: usize): usize {
  const mask = buckets - 1;
  memory.fill(counts, 0, buckets * 4);
  for (let at = start; at < end; at += ENTRY_BYTES) {
    const count = counts + (usize(entryAt(at).digits >>> shift) & mask) * 4;
    store<u32>(count, load<u32>(count) + ENTRY_BYTES);
  }
  let largest = counts;
  let largestSize: usize = 0;
  for (let count = counts, position = start; count < counts + buckets * 4; count += 4) {
    const size: usize = load<u32>(count);
    largest = select(count, largest, size > largestSize);
    largestSize = max(size, largestSize);
    store<u32>(count, position);
    position += size;
  }
  for (let at = start; at < end; at += ENTRY_BYTES) {
    const count = counts + (usize(entryAt(at).digits >>> shift) & mask) * 4;
    const position: usize = load<u32>(count);
    store<u32>(count, position + ENTRY_BYTES);
    v128.store(position + toSpare, v128.load(at));
  }
  memory.copy(start, start + toSpare, end - start);
  return largest;
}

function insertionSort(start: usize, end: usize, depth: usize): void {
  for (let next = start + ENTRY_BYTES; next < end; next += ENTRY_BYTES) {
    const moving = v128.load(next);
    const digits = entryAt(next).digits;
    const record = entryAt(next).record;
    let to = next;
    for (; to > start; to -= ENTRY_BYTES) {
      const before = entryAt(to - ENTRY_BYTES);
      if (before.digits < digits) break;
      if (before.digits === digits && !(continues(digits) && isAfter(before.record, record, depth))) break;
      v128.store(to, v128.load(to - ENTRY_BYTES));
    }
    v128.store(to, moving);
  }
}

function isAfter(a: usize, b: usize, depth: usize): bool {
  return compare(keyAt(a) + depth, valueAt(a), keyAt(b) + depth, valueAt(b)) > 0;
}

/** Lays the groups out behind the entries, in the order of the entries, which is how they will be read. */
export function placeGroups(buffer: SortBuffer): void {
  let start = buffer.end + buffer.count * SORT_BYTES_PER_RECORD;
  for (let i = 0; i < buffer.count && buffer.groupsEnd > buffer.start; i++) {
    const record = entryAt(buffer.end + i * ENTRY_BYTES).record;
    if (record < buffer.groupsEnd) start = placeGroup(record, start);
  }
}

/** Fills a batch with the next pairs in the order of the entries, and returns how many there are. */
export function takeSorted(buffer: SortBuffer, batch: usize): i32 {
  const entries = buffer.end;
  let next = buffer.nextEntry;
  let at = buffer.groupAt;
  let groupEnd = buffer.groupEnd;
  let count = 0;
  while (count < BATCH_PAIRS) {
    if (at < groupEnd) {
      const record = entryAt(entries + (next - 1) * ENTRY_BYTES).record;
      for (const keyEnd = valueAt(record); at < groupEnd && count < BATCH_PAIRS; count++) {
        const value = afterLength(at);
        at = value + readLength(at);
        setPair(batch, count, keyAt(record), keyEnd, value, at);
      }
      continue;
    }
    if (next === buffer.count) break;
    if (next % PREFETCH_RECORDS === 0)
      prefetch(entries + next * ENTRY_BYTES, min(PREFETCH_RECORDS, buffer.count - next));
    const record = entryAt(entries + next++ * ENTRY_BYTES).record;
    const value = valueAt(record);
    if (record >= buffer.groupsEnd) {
      setPair(batch, count++, keyAt(record), value, value, following(record));
    } else {
      at = changetype<Group>(value).start;
      groupEnd = at + usize(changetype<Group>(value).size);
    }
  }
  buffer.nextEntry = next;
  buffer.groupAt = at;
  buffer.groupEnd = groupEnd;
  return count;
}

/** Fetches the start, the middle and the end of each record's key together, and then those of its value. */
function prefetch(entries: usize, count: i32): void {
  let loaded: u32 = 0;
  for (let i = 0; i < count; i++) {
    const entry = entryAt(entries + i * ENTRY_BYTES);
    const key = keyAt(entry.record);
    loaded ^= load<u32>(entry.record) ^ load<u32>(key + entry.keyLength / 2) ^ load<u32>(key + entry.keyLength);
  }
  for (let i = 0; i < count; i++) {
    const record = entryAt(entries + i * ENTRY_BYTES).record;
    loaded ^= load<u32>(valueAt(record) + changetype<Record>(record).valueLength / 2) ^ load<u32>(following(record));
  }
  keep(loaded);
}
