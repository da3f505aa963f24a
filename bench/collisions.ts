// Keys that collide under well-known hashes of 32 bits.
//
// Each hash folds a key into its state from left to right. A birthday search finds two blocks that lead from one state
// to the same next state, and a chain of n such pairs spells 2^n keys with one hash.
import { type Lines, Random } from "./distributions.ts";

const PAIRS = 14;
const BLOCK_BYTES = 8;

type Fold = (state: number, block: Buffer) => number;

function byBytes(step: (state: number, byte: number) => number): Fold {
  return (state, block) => block.reduce(step, state);
}

function crc32c(state: number, byte: number): number {
  let crc = state ^ byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (-(crc & 1) & 0x82f63b78);
  return crc;
}

const rotated = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

function murmur3(state: number, word: number): number {
  const mixed = Math.imul(rotated(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
  return (Math.imul(rotated(state ^ mixed, 13), 5) + 0xe6546b64) | 0;
}

const HASHES: Record<string, [initial: number, fold: Fold]> = {
  hadoop: [1, byBytes((state, byte) => (Math.imul(state, 31) + byte) | 0)],
  djb2: [5381, byBytes((state, byte) => (Math.imul(state, 33) + byte) | 0)],
  fnv1a: [0x811c9dc5, byBytes((state, byte) => Math.imul(state ^ byte, 0x01000193))],
  crc32c: [-1, byBytes(crc32c)],
  murmur3: [0, (state, block) => murmur3(murmur3(state, block.readInt32LE(0)), block.readInt32LE(4))],
};

function chainOf(initial: number, fold: Fold, random: Random): string[][] {
  const pairs: string[][] = [];
  const seen = new Map<number, string>();
  const block = Buffer.alloc(BLOCK_BYTES);
  for (let state = initial; pairs.length < PAIRS; ) {
    for (let i = 0; i < BLOCK_BYTES; i++) block[i] = 48 + random.below(75);
    const [text, next] = [block.toString(), fold(state, block)];
    const other = seen.get(next) ?? text;
    seen.set(next, text);
    if (other === text) continue;
    pairs.push([other, text]);
    seen.clear();
    state = next;
  }
  return pairs;
}

/** A key on each line, for each hash in turn. */
export function collidingKeys(): Lines {
  const random = new Random(7);
  const chains = Object.values(HASHES).map(([initial, fold]) => chainOf(initial, fold, random));
  return (id) => chains[id % chains.length]!.map((pair) => pair[random.below(2)]).join("");
}
