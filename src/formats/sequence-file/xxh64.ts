// XXH64 with seed 0. V8 compiles bigint arithmetic inside `asUintN(64)` to machine words.
import { viewOf } from "../../types/bytes.ts";

const P1 = 0x9e3779b185ebca87n;
const P2 = 0xc2b2ae3d27d4eb4fn;
const P3 = 0x165667b19e3779f9n;
const P4 = 0x85ebca77c2b2ae63n;
const P5 = 0x27d4eb2f165667c5n;
const STRIPE_BYTES = 32;

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, bits: bigint): bigint => wrap((value << bits) | (value >> (64n - bits)));

function round(lane: bigint, word: bigint): bigint {
  const sum = BigInt.asUintN(64, lane + BigInt.asUintN(64, word * P2));
  return BigInt.asUintN(64, BigInt.asUintN(64, BigInt.asUintN(64, sum << 31n) | (sum >> 33n)) * P1);
}

export class Xxh64 {
  readonly #lanes = BigUint64Array.of(P1 + P2, P2, 0n, -P1);
  /** Less than a stripe. */
  #rest: Uint8Array = new Uint8Array(0);
  #length = 0;

  update(bytes: Uint8Array): void {
    const joined = new Uint8Array(this.#rest.length + bytes.length);
    joined.set(this.#rest);
    joined.set(bytes, this.#rest.length);
    const whole = joined.length - (joined.length % STRIPE_BYTES);
    const words = new BigUint64Array(joined.buffer, 0, whole / 8);
    const lanes = this.#lanes;
    for (let i = 0; i < words.length; i++) lanes[i & 3] = round(lanes[i & 3]!, words[i]!);
    this.#rest = joined.slice(whole);
    this.#length += bytes.length;
  }

  digest(): bigint {
    let hash = P5;
    if (this.#length >= STRIPE_BYTES) {
      hash = wrap([1n, 7n, 12n, 18n].reduce((sum, bits, i) => sum + rotate(this.#lanes[i]!, bits), 0n));
      for (const lane of this.#lanes) hash = wrap((hash ^ round(0n, lane)) * P1 + P4);
    }
    hash = wrap(hash + BigInt(this.#length));
    const rest = viewOf(this.#rest);
    const end = rest.byteLength;
    let at = 0;
    for (; at + 8 <= end; at += 8) hash = wrap(rotate(hash ^ round(0n, rest.getBigUint64(at, true)), 27n) * P1 + P4);
    for (; at + 4 <= end; at += 4)
      hash = wrap(rotate(hash ^ wrap(BigInt(rest.getUint32(at, true)) * P1), 23n) * P2 + P3);
    for (; at < end; at++) hash = wrap(rotate(hash ^ wrap(BigInt(rest.getUint8(at)) * P5), 11n) * P1);
    hash = wrap((hash ^ (hash >> 33n)) * P2);
    hash = wrap((hash ^ (hash >> 29n)) * P3);
    return hash ^ (hash >> 32n);
  }
}
