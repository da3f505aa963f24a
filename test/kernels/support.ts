// Seeded cases, and memory with guard bytes. The models hold bytes as Latin-1 strings, which sort as their bytes do.
import assert from "node:assert/strict";
import { test } from "vitest";
import { Arena, KeyCodec, MIN, PADDING_BYTES, PairBatch, SortBuffer, SUM, threadHeap } from "../../dist/internal.js";

export const heap = threadHeap();
export const { kernels } = heap;
export const MAX_SAFE = Number.MAX_SAFE_INTEGER;

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const TIMES = Number(process.env.FUZZ_TIMES ?? 1);

/** `check` also gets the number of its case, so that it can walk through every length. */
export function property(name, cases, check) {
  test(`${name} (${cases * TIMES} cases)`, () => {
    for (let index = 0; index < cases * TIMES; index++) {
      const random = new Random(Math.imul(SEED, 0x2545f491) + Math.imul(index, 0x632be5ab));
      const arena = new GuardedArena(random);
      try {
        // The table's hash is otherwise drawn anew in each process, and a failure would not repeat.
        kernels.seedTable(arena.input(random.bytes(24, ALL_BYTES))[0]);
        check(random, arena, index);
        arena.release();
      } catch (cause) {
        throw new Error(`Case ${index} of seed ${SEED} failed.`, { cause });
      }
    }
  });
}

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
export const ALL_BYTES = String.fromCharCode(...times(256, (i) => i));
const ALPHABETS = ["\0", "\0\x01", "\xff", "\0\xff", "ab", "\0a\x7f\x80\xff", ALL_BYTES, ALL_BYTES];

class Random {
  constructor(private state) {}

  int(min, max) {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return min + Math.floor((((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32) * (max - min + 1));
  }

  oneIn(count) {
    return this.int(1, count) === 1;
  }

  pick(items) {
    return items[this.int(0, items.length - 1)];
  }

  /** Mostly near a size at which some kernel changes its way. */
  length() {
    const edge = this.oneIn(30) ? this.pick([128, 512]) : this.pick([0, 0, 4, 8, 11, 16, 16, 32, 64]);
    return Math.max(edge + this.int(-3, 3), 0);
  }

  bytes(length = this.length(), alphabet = this.pick(ALPHABETS)) {
    const bytes = Buffer.allocUnsafe(length);
    for (let i = 0; i < length; i++) bytes[i] = this.pick(alphabet).charCodeAt(0);
    return bytes.toString("latin1");
  }

  /** Keys that repeat, share long prefixes, and are prefixes of one another. */
  keys(count) {
    const alphabet = this.pick(ALPHABETS);
    const prefixes = times(this.pick([1, 1, 3]), () => this.bytes(this.pick([0, 0, this.length(), 200]), alphabet));
    const short = this.oneIn(2);
    const keyOf = () => this.pick(prefixes) + this.bytes(short ? this.int(0, 4) : this.length(), alphabet);
    if (this.oneIn(3)) return times(count, keyOf);
    const pool = times(this.pick([1, 3, 30, 300]), keyOf);
    return times(count, () => this.pick(pool));
  }

  /** Most values start with their place, which shows a sort that is not stable. */
  pairs(count) {
    const filler = this.bytes(520, ALL_BYTES);
    return this.keys(count).map((key, i) => [key, `${i}${filler}`.slice(0, this.length())]);
  }

  /** Near the ends of a tally, and if `huge` near the ends of the exact doubles. */
  integer(huge) {
    const size =
      huge && this.oneIn(3)
        ? this.pick([MAX_SAFE, MAX_SAFE - 255, 2 ** 52]) - this.int(0, 2)
        : this.pick([0, 1, 1, 127, 254, 2 ** 31 - 1]) + this.int(0, 2);
    return this.oneIn(4) ? 0 - size : size;
  }
}

const GUARD = Buffer.alloc(96, 0xa5);
/** What would change a result if a kernel took it for data. */
const HOSTILE = ["\n", "\r", " ", "\0", "\xff", "a", "\r\n", "a \t", "\x80\x01"];
const MAX_SOILED_BYTES = 8192;

/** A region starts at any multiple of 4, is full of junk, and has its guards checked when it is freed. */
class GuardedArena extends Arena {
  #regions = new Map();

  constructor(private random) {
    super();
  }

  allocate(size, shift = 4 * this.random.int(0, 15)) {
    const outer = heap.allocate(shift + size + PADDING_BYTES + 2 * GUARD.length);
    const start = outer + shift + GUARD.length;
    const end = start + size + PADDING_BYTES;
    const junk = this.random.pick(HOSTILE);
    heap.bytes.fill(junk, start, Math.min(start + MAX_SOILED_BYTES, end), "latin1");
    heap.bytes.fill(junk, start + size, end, "latin1");
    heap.bytes.set(GUARD, start - GUARD.length);
    heap.bytes.set(GUARD, end);
    this.#regions.set(start, { outer, end });
    return start;
  }

  /** Returns the span of bytes that may only be read. They start at any address. */
  input(bytes) {
    const start = this.allocate(bytes.length, this.random.int(0, 63));
    const region = this.#regions.get(start);
    heap.bytes.write(bytes, start, "latin1");
    region.contents = read(start, region.end);
    return [start, start + bytes.length];
  }

  free(start) {
    if (!this.#regions.has(start)) return;
    const { outer, end, contents } = this.#regions.get(start);
    assert(GUARD.equals(heap.bytes.subarray(start - GUARD.length, start)), "bytes before a region were written");
    assert(GUARD.equals(heap.bytes.subarray(end, end + GUARD.length)), "bytes past a region's padding were written");
    assert(contents === undefined || contents === read(start, end), "an input was written");
    this.#regions.delete(start);
    heap.free(outer);
  }

  release() {
    for (const start of this.#regions.keys()) this.free(start);
  }

  batch(pairs = []) {
    const batch = PairBatch.in(this);
    let [at] = this.input(pairs.flat().join(""));
    for (const [key, value] of pairs) {
      batch.setKey(batch.count, at, at + key.length);
      batch.setValue(batch.count++, at + key.length, at + key.length + value.length);
      at += key.length + value.length;
    }
    return batch;
  }

  /** Gives `put` the pairs a batch at a time, until it leaves some. Returns how many it took. */
  offer(pairs, put) {
    for (let taken = 0; ; ) {
      const some = pairs.slice(taken, taken + this.random.pick([this.random.int(1, 100), 512, 576]));
      const next = put(this.batch(some), some);
      taken += next;
      if (next < some.length || taken === pairs.length) return taken;
    }
  }

  sortBuffer(capacity, hasTable, blankBytes = 0) {
    const buffer = new SortBuffer(this, capacity, hasTable);
    kernels.setCosts(buffer.address, blankBytes, 0, 0);
    return buffer;
  }

  sorted(buffer) {
    const batch = this.batch();
    const pairs = [];
    buffer.sort(new KeyCodec(LATIN1));
    while (buffer.take(batch)) pairs.push(...pairsOf(batch));
    return pairs;
  }
}

/** As much of a type as the shuffle asks for. */
export const LATIN1 = {
  byteOrdered: true,
  shape: { kind: "bytes" },
  copy: (value) => value,
  write: (value, out) => out.append(Buffer.from(value, "latin1")),
  byteString: {
    encode: (value, out) => LATIN1.write(value, out),
    decode: (bytes, start, end) => bytes.toString("latin1", start, end),
  },
};

export const read = (start, end) => heap.bytes.toString("latin1", start, end);
export const keyOf = (batch, i) => read(batch.keyStart(i), batch.keyEnd(i));
export const pairsOf = (batch) =>
  times(batch.count, (i) => [keyOf(batch, i), read(batch.valueStart(i), batch.valueEnd(i))]);

export const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
/** An order that is not that of the bytes, and in which different keys tie. */
export const longestFirst = (a, b) => b.length - a.length || compare(b.slice(-1), a.slice(-1));
export const sortedByKey = (pairs, order = compare) => pairs.toSorted(([a], [b]) => order(a, b));

export const bigEndian = (number, length) =>
  String.fromCharCode(...times(length, (i) => (number >> (8 * i)) & 255).reverse());
export const hadoopPartition = (key, partitions) =>
  ([...key].reduce((hash, byte) => (hash * 31 + ((byte.charCodeAt(0) << 24) >> 24)) | 0, 1) & 0x7fffffff) % partitions;

/** The records of a block, as src/shuffle/run.ts describes them. */
export function recordsOf(pairs) {
  const length = (n) => (n < 128 ? String.fromCharCode(n) : String.fromCharCode(128 + (n % 128)) + length(n >> 7));
  const recordOf = ([key, value], i) =>
    key === pairs[i - 1]?.[0]
      ? `\0${length(value.length)}${value}`
      : length(key.length + 1) + length(value.length) + key + value;
  return pairs.map(recordOf).join("");
}

export const bytesOfRow = (cells) => Buffer.from(Float64Array.from(cells).buffer).toString("latin1");
export const rowOf = (bytes) => [...new Float64Array(Uint8Array.from(Buffer.from(bytes, "latin1")).buffer)];
export const packed = (codes) => codes.reduce((sum, code, i) => sum + code * 4 ** i, 0);

/** Folds two rows of numbers, or of bigints. */
export const foldRows = (codes, a, b) =>
  codes.map((code, i) => (code === SUM ? a[i] + b[i] : (code === MIN ? a[i] < b[i] : a[i] > b[i]) ? a[i] : b[i]));

/** Gathers the values of each key. */
export function foldByKey(pairs, fold) {
  const results = new Map();
  for (const [key, value] of pairs) results.set(key, results.has(key) ? fold(results.get(key), value) : value);
  return results;
}
