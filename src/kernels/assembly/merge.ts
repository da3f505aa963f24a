// Merges runs with a loser tree. Equal keys come out in the order of their runs.
//
// Cursor i is leaf i + n of a binary tree in heap order. Each inner node remembers the loser of the match played there,
// so replacing the winner takes one comparison for each level. Most are decided by the first 15 bytes of the keys.
//
// Pairs are not copied: the batch points into the cursors' blocks, and a mark of 1 says that a key repeats. So a batch
// ends when a cursor has to read on. Its last pair is then carried over, as the first of the next batch, which lets the
// next key be compared with it and folded into it.
import { BATCH_PAIRS, BLOCK_HEADER_BYTES } from "../layout";
import { keySpan, markOf, setMark, setPair, valueSpan } from "./batch";
import { afterLength, compare, equal, prefixOf, readLength, results } from "./bytes";
import { foldRow, useCodes } from "./cells";

/** For keys with an order of their own. Each is given with the number of its cursor. */
declare function compareKeys(a: i32, aKey: usize, aEnd: usize, b: i32, bKey: usize, bEnd: usize): i32;

@unmanaged
class Cursor {
  prefix: u64;
  /** The next seven bytes of the key, and then its length, up to LONG. */
  suffix: u64;
  /** 0 once the run has ended. */
  key: usize;
  keyEnd: usize;
  value: usize;
  /** Also where the next record starts. */
  valueEnd: usize;
  blockEnd: usize;
  /** Where the blocks that have been read end. */
  limit: usize;
}

const CURSOR_BYTES: usize = 64;
/** The bit in a suffix which says that the prefix and the suffix are not all there is to compare. */
const LONG: usize = 16;
const NONE = -1;

@unmanaged
export class Merger {
  count: i32;
  winner: i32;
  /** The cursor that has to be given more blocks, or NONE. */
  starved: i32;
  /** How many bytes of a key go into a prefix. If fewer than 8, `compareKeys` decides the rest. */
  orderedBytes: usize;
  folds: bool;
  codes: u32;
  /** The range of keys that is wanted. A bound at address 0 is open, or has been passed. */
  from: usize;
  fromEnd: usize;
  to: usize;
  toEnd: usize;
  toPrefix: u64;
  lastPrefix: u64;
}

const MERGER_BYTES: usize = 64;

/** The cursors follow the Merger, and the tree follows them. */
export function mergerBytes(count: i32): usize {
  return MERGER_BYTES + count * (CURSOR_BYTES + 4);
}

function cursorOf(merger: Merger, index: i32): Cursor {
  return changetype<Cursor>(changetype<usize>(merger) + MERGER_BYTES + index * CURSOR_BYTES);
}

function treeOf(merger: Merger): usize {
  return changetype<usize>(cursorOf(merger, merger.count));
}

export function openMerger(merger: Merger, count: i32, orderedBytes: usize, folds: bool, codes: u32): void {
  merger.count = count;
  merger.winner = NONE;
  merger.starved = NONE;
  merger.orderedBytes = orderedBytes;
  merger.folds = folds;
  merger.codes = codes;
}

export function setRange(merger: Merger, from: usize, fromEnd: usize, to: usize, toEnd: usize): void {
  merger.from = from;
  merger.fromEnd = fromEnd;
  merger.to = to;
  merger.toEnd = toEnd;
  merger.toPrefix = to ? prefixOf(to, min(toEnd - to, merger.orderedBytes)) : u64.MAX_VALUE;
}

/** Gives a cursor whole blocks to read. None ends it. */
export function feed(merger: Merger, index: i32, start: usize, end: usize): void {
  const cursor = cursorOf(merger, index);
  cursor.valueEnd = start;
  cursor.blockEnd = start;
  cursor.limit = end;
  cursor.key = 0;
  cursor.prefix = u64.MAX_VALUE;
  cursor.suffix = u64.MAX_VALUE;
  if (start < end) advance(cursor, merger.orderedBytes);
}

/** Moves to the next record, and says whether it has the same key as far as its block can tell. */
function advance(cursor: Cursor, orderedBytes: usize): bool {
  let at = cursor.valueEnd;
  if (at === cursor.blockEnd) {
    cursor.blockEnd = at + BLOCK_HEADER_BYTES + load<u32>(at);
    at += BLOCK_HEADER_BYTES;
  }
  const keyMark = readLength(at);
  at = afterLength(at);
  const valueLength = readLength(at);
  at = afterLength(at);
  if (keyMark) {
    const length = keyMark - 1;
    cursor.prefix = prefixOf(at, min(length, orderedBytes));
    cursor.suffix =
      orderedBytes < 8 ? LONG : prefixOf(at + 8, min<usize>(max<usize>(length, 8) - 8, 7)) | min(length, LONG);
    cursor.key = at;
    at += length;
    cursor.keyEnd = at;
  }
  cursor.value = at;
  cursor.valueEnd = at + valueLength;
  return !keyMark;
}

/** For two cursors with long keys that start alike. */
function winsTie(merger: Merger, first: i32, second: i32): bool {
  const a = cursorOf(merger, first);
  const b = cursorOf(merger, second);
  if (!a.key || !b.key) return !b.key;
  const order =
    merger.orderedBytes < 8
      ? compareKeys(first, a.key, a.keyEnd, second, b.key, b.keyEnd)
      : compare(a.key, a.keyEnd, b.key, b.keyEnd);
  return order < 0 || (order === 0 && first < second);
}

function beats(merger: Merger, first: i32, second: i32): bool {
  const a = cursorOf(merger, first);
  const b = cursorOf(merger, second);
  // Where keys repeat, a tie is as likely as not. So only the rare kind of tie is a branch.
  const samePrefix = i32(a.prefix === b.prefix);
  const sameStart = samePrefix & i32(a.suffix === b.suffix);
  if (sameStart & i32((a.suffix & LONG) !== 0)) return winsTie(merger, first, second);
  return bool(i32(a.prefix < b.prefix) | (samePrefix & i32(a.suffix < b.suffix)) | (sameStart & i32(first < second)));
}

/** Plays all the matches under a node, and returns their winner. */
function play(merger: Merger, node: i32): i32 {
  if (node >= merger.count) return node - merger.count;
  const left = play(merger, 2 * node);
  const right = play(merger, 2 * node + 1);
  const leftWins = beats(merger, left, right);
  store<i32>(treeOf(merger) + node * 4, leftWins ? right : left);
  return leftWins ? left : right;
}

/** Plays the matches of the last winner again, now that it has another key. */
function replay(merger: Merger, winner: i32): i32 {
  const tree = treeOf(merger);
  for (let node = (winner + merger.count) >> 1; node > 0; node >>= 1) {
    const rival = load<i32>(tree + node * 4);
    // Who wins is a coin toss, so the two are swapped by a mask and not by a branch.
    const swap = (rival ^ winner) & -i32(beats(merger, rival, winner));
    store<i32>(tree + node * 4, rival ^ swap);
    winner ^= swap;
  }
  return winner;
}

/** Makes the last of a batch's pairs its first, with a copy of its bytes at `carry`. It may be there already. */
export function carryOver(batch: usize, last: i32, carry: usize): void {
  const key = keySpan(batch, last);
  const value = valueSpan(batch, last);
  const keyEnd = carry + key.end - key.start;
  const valueEnd = keyEnd + value.end - value.start;
  memory.copy(carry, key.start, keyEnd - carry);
  memory.copy(keyEnd, value.start, valueEnd - keyEnd);
  setPair(batch, 0, carry, keyEnd, keyEnd, valueEnd);
  setMark(batch, 0, markOf(batch, last));
}

/**
 * Adds pairs to a batch that has `count`, and returns the new count. It leaves three numbers in `results`: whether the
 * merge has ended, the cursor to `feed` before the next call or NONE, and how many pairs it folded into others.
 */
export function merge(merger: Merger, batch: usize, count: i32): i32 {
  useCodes(merger.codes);
  let winner = merger.winner;
  if (winner === NONE) winner = play(merger, 1);
  else if (merger.starved !== NONE) winner = replay(merger, winner);
  merger.starved = NONE;
  let ended: bool = false;
  let folded = 0;
  while (count < BATCH_PAIRS) {
    const cursor = cursorOf(merger, winner);
    ended = cursor.prefix >= merger.toPrefix && hasEnded(merger, cursor);
    if (ended) break;
    if (merger.from && compare(cursor.key, cursor.keyEnd, merger.from, merger.fromEnd) >= 0) merger.from = 0;
    if (!merger.from) {
      const last = keySpan(batch, count - 1);
      const repeats =
        cursor.prefix === merger.lastPrefix && count > 0 && equal(last.start, last.end, cursor.key, cursor.keyEnd);
      if (repeats && merger.folds && foldRow(valueSpan(batch, count - 1).start, cursor.value)) {
        folded++;
      } else {
        setPair(batch, count, cursor.key, cursor.keyEnd, cursor.value, cursor.valueEnd);
        setMark(batch, count++, usize(repeats));
        merger.lastPrefix = cursor.prefix;
      }
    }
    if (cursor.valueEnd === cursor.limit) {
      merger.starved = winner;
      break;
    }
    // The key that won a moment ago wins again.
    if (!advance(cursor, merger.orderedBytes)) winner = replay(merger, winner);
  }
  merger.winner = winner;
  store<i32>(results, i32(ended));
  store<i32>(results, merger.starved, 4);
  store<i32>(results, folded, 8);
  return count;
}

function hasEnded(merger: Merger, winner: Cursor): bool {
  return !winner.key || (merger.to !== 0 && compare(winner.key, winner.keyEnd, merger.to, merger.toEnd) >= 0);
}
