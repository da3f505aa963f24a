// Writes and checks the blocks of a run, whose layout is in ../../shuffle/run.ts.
import { BLOCK_HEADER_BYTES, MAX_LENGTHS_BYTES } from "../layout";
import { keySpan, valueSpan } from "./batch";
import { copy, equal, loadShort, results, sharedLength, writeLength } from "./bytes";

const PRIME = 0x2c1b3c6d;

/** Each step can be undone, so a change in any one word always changes the lane. */
function stir(lanes: v128, bytes: v128, prime: v128): v128 {
  const product = i32x4.mul(v128.xor(lanes, bytes), prime);
  return v128.xor(product, i32x4.shr_u(product, 15));
}

/** Sixteen lanes that do not wait for one another make it several times as fast as a CRC. */
export function checksum(start: usize, end: usize): u32 {
  const prime = i32x4.splat(PRIME);
  let a = i32x4.splat(i32(end - start));
  let b = prime;
  let c = prime;
  let d = prime;
  let at = start;
  for (; at + 64 <= end; at += 64) {
    a = stir(a, v128.load(at), prime);
    b = stir(b, v128.load(at, 16), prime);
    c = stir(c, v128.load(at, 32), prime);
    d = stir(d, v128.load(at, 48), prime);
  }
  for (; at < end; at += 16) a = stir(a, loadShort(at, min<usize>(end - at, 16)), prime);
  a = stir(stir(stir(stir(a, b, prime), c, prime), d, prime), prime, prime);
  let hash = (i32x4.extract_lane(a, 0) * PRIME) ^ i32x4.extract_lane(a, 1);
  hash = (rotl(hash, 13) * PRIME) ^ i32x4.extract_lane(a, 2);
  return (rotl(hash, 13) * PRIME) ^ i32x4.extract_lane(a, 3);
}

@unmanaged
export class OpenBlock {
  position: usize;
  /** A record that might pass this is left for the next block. */
  limit: usize;
  /** The last key that was spelt out. It is 0 at the start of a block. */
  key: usize;
  keyEnd: usize;
}

export const openBlockBytes: usize = offsetof<OpenBlock>();

export function openBlock(block: OpenBlock, header: usize, limit: usize): void {
  block.position = header + BLOCK_HEADER_BYTES;
  block.limit = limit;
  block.key = 0;
}

/** Returns the first pair that did not fit, or `to`. */
export function writePairs(block: OpenBlock, batch: usize, from: i32, to: i32): i32 {
  let out = block.position;
  let i = from;
  for (; i < to; i++) {
    const key = keySpan(batch, i);
    const value = valueSpan(batch, i);
    const repeats = block.key !== 0 && equal(block.key, block.keyEnd, key.start, key.end);
    const keyLength = repeats ? 0 : key.end - key.start;
    const valueLength = value.end - value.start;
    if (out + MAX_LENGTHS_BYTES + keyLength + valueLength > block.limit) break;
    out = writeLength(out, repeats ? 0 : keyLength + 1);
    out = writeLength(out, valueLength);
    if (!repeats) {
      block.key = out;
      out = copy(out, key.start, keyLength);
      block.keyEnd = out;
    }
    out = copy(out, value.start, valueLength);
  }
  block.position = out;
  return i;
}

/** How many bytes of a key that is about to start a block tell it from the last key of this one. */
export function separatorLength(block: OpenBlock, key: usize, keyEnd: usize): usize {
  return min(sharedLength(block.key, key, min(block.keyEnd - block.key, keyEnd - key)) + 1, keyEnd - key);
}

export function blockEnd(block: OpenBlock): usize {
  return block.position;
}

/** Fills in the header of a block that ends at `end`, and returns its checksum. */
export function sealBlock(header: usize, end: usize): u32 {
  store<u32>(header, end - header - BLOCK_HEADER_BYTES);
  store<u32>(header, checksum(header + BLOCK_HEADER_BYTES, end), 4);
  return load<u32>(header, 4);
}

/** Returns where the last good block ends. `results` says whether one that is whole comes next, and so is corrupt. */
export function checkBlocks(start: usize, end: usize): usize {
  store<u32>(results, 0);
  while (end - start >= usize(BLOCK_HEADER_BYTES)) {
    const records = start + BLOCK_HEADER_BYTES;
    const length: usize = load<u32>(start);
    if (length > end - records) break;
    if (length === 0 || checksum(records, records + length) !== load<u32>(start, 4)) {
      store<u32>(results, 1);
      break;
    }
    start = records + length;
  }
  return start;
}
