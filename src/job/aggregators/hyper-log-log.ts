// HyperLogLog, with the estimator of Otmar Ertl's "New cardinality estimation algorithms for HyperLogLog sketches",
// which needs no table of corrections.
//
// A hash is a register's index times 2^32, plus 32 bits whose leading zeros the register records.
// A sketch is the sorted list of its hashes for as long as that is smaller than the registers would be.
// Either form depends on the set of hashes alone, and so not on how the values were cut or merged.
//
// Bytes: the number of hashes as a vlong and each as an int64; or 0 and a byte for each register.
import { preview, UsageError } from "../../errors.ts";
import { ByteWriter } from "../../types/byte-writer.ts";
import { t } from "../../types/index.ts";
import type { Type } from "../../types/type.ts";
import type { Aggregator, Always, Fold } from "./aggregator.ts";
import { readValues, writeValues } from "./bag.ts";
import { ofPresent } from "./missing.ts";

type Sketch = number[] | Uint8Array;

/** The relative standard error is this over the square root of the number of registers. */
const ERROR_FACTOR = 1.04;
const MIN_ERROR = 0.0025;
const MAX_ERROR = 0.1;

/** A register holds 0 until it is hit, and then 1 more than the most leading zeros it saw. */
const MAX_RANK = 33;

/** Mixes as MurmurHash3 does. `Type.hash` will not do: it is Java's, and leaves small integers as they are. */
function hash32({ view, length }: ByteWriter, seed: number): number {
  let hash = seed;
  for (let at = 0; at < length; at += 4) {
    // A writer keeps a word of slack after its contents.
    const word = view.getInt32(at, true) & (length - at < 4 ? (1 << (8 * (length - at))) - 1 : -1);
    const scrambled = Math.imul(word, 0xcc9e2d51);
    hash ^= Math.imul((scrambled << 15) | (scrambled >>> 17), 0x1b873593);
    hash = (Math.imul((hash << 13) | (hash >>> 19), 5) + 0xe6546b64) | 0;
  }
  hash ^= length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

function record(registers: Uint8Array, hash: number): Uint8Array {
  const index = Math.floor(hash / 2 ** 32);
  registers[index] = Math.max(registers[index]!, Math.clz32(hash) + 1);
  return registers;
}

function insert(sketch: Sketch, hash: number, size: number): Sketch {
  if (!Array.isArray(sketch)) return record(sketch, hash);
  let low = 0;
  for (let high = sketch.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (sketch[middle]! < hash) low = middle + 1;
    else high = middle;
  }
  if (sketch[low] !== hash) sketch.splice(low, 0, hash);
  return sketch.length * 8 > size ? sketch.reduce<Uint8Array>(record, new Uint8Array(size)) : sketch;
}

function union(a: Sketch, b: Sketch, size: number): Sketch {
  if (Array.isArray(b)) return b.reduce<Sketch>((sketch, hash) => insert(sketch, hash, size), a);
  if (Array.isArray(a)) return a.reduce<Uint8Array>(record, b);
  for (let i = 0; i < size; i++) a[i] = Math.max(a[i]!, b[i]!);
  return a;
}

/** Ertl's σ, which stands in for the registers that are still empty: a `share` of them all. */
function sigma(share: number): number {
  let sum = share;
  for (let power = share * share, weight = 1; sum + power * weight !== sum; power *= power, weight *= 2) {
    sum += power * weight;
  }
  return sum;
}

function estimate(registers: Uint8Array): number {
  const size = registers.length;
  const histogram = new Uint32Array(MAX_RANK + 1);
  for (const rank of registers) histogram[rank]!++;
  let harmonic = 0;
  for (let rank = MAX_RANK; rank > 0; rank--) harmonic = (harmonic + histogram[rank]!) / 2;
  return Math.round((size * size) / (2 * Math.LN2 * (harmonic + size * sigma(histogram[0]! / size))));
}

function sketchFold<T>(type: Type<T>, indexBits: number): Fold<T, Sketch, number> {
  const size = 2 ** indexBits;
  const key = new ByteWriter();

  function hashOf(value: T): number {
    key.length = 0;
    type.writeKey(value, key);
    return (hash32(key, 0x243f6a88) >>> (32 - indexBits)) * 2 ** 32 + hash32(key, 0x13198a2e);
  }

  return {
    state: {
      write(sketch, out) {
        writeValues(t.long, Array.isArray(sketch) ? sketch : [], out);
        if (!Array.isArray(sketch)) out.append(sketch);
      },
      read(input) {
        const hashes = readValues(t.long, input);
        return hashes.length > 0 ? hashes : new Uint8Array(input.bytes.subarray(input.skip(size), input.position));
      },
    },
    result: t.long,
    start: (value) => [hashOf(value)],
    add: (sketch, value) => insert(sketch, hashOf(value), size),
    merge: (a, b) => union(a, b, size),
    finish: (sketch) => (Array.isArray(sketch) ? sketch.length : estimate(sketch)),
  };
}

export interface ApproximateOptions {
  /** The relative standard error to stay within, from 0.0025 to 0.1. By default 0.01, which takes 16 KiB at most. */
  readonly error?: number | undefined;
}

/** An estimate of the number of different values, from a state of bounded size. */
export function approxDistinct({ error = 0.01 }: ApproximateOptions = {}): Aggregator<unknown, Always<number>> {
  if (!(error >= MIN_ERROR && error <= MAX_ERROR)) {
    throw new UsageError(
      `agg.approxDistinct() takes an error from ${MIN_ERROR} to ${MAX_ERROR}, not ${preview(error)}`,
    );
  }
  const indexBits = Math.ceil(2 * Math.log2(ERROR_FACTOR / error));
  return ofPresent(
    (type) => sketchFold(type, indexBits),
    () => 0,
  );
}
