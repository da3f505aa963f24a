// XXH32 with seed 0, the checksum of LZ4 frames.
import { viewOf } from "../../types/bytes.ts";

const P1 = 0x9e3779b1;
const P2 = 0x85ebca77;
const P3 = 0xc2b2ae3d;
const P4 = 0x27d4eb2f;
const P5 = 0x165667b1;
const STRIPE_BYTES = 16;

const { imul } = Math;
const rotate = (value: number, bits: number): number => (value << bits) | (value >>> (32 - bits));

export class Xxh32 {
  readonly #lanes = Int32Array.of(P1 + P2, P2, 0, -P1);
  /** Less than a stripe. */
  #rest: Buffer = Buffer.alloc(0);
  #length = 0;

  update(bytes: Buffer): this {
    const joined = this.#rest.length > 0 ? Buffer.concat([this.#rest, bytes]) : bytes;
    const whole = joined.length - (joined.length % STRIPE_BYTES);
    const view = viewOf(joined);
    const lanes = this.#lanes;
    for (let at = 0; at < whole; at += 4) {
      const lane = (at >> 2) & 3;
      lanes[lane] = imul(rotate(lanes[lane]! + imul(view.getInt32(at, true), P2), 13), P1);
    }
    this.#rest = Buffer.from(joined.subarray(whole));
    this.#length += bytes.length;
    return this;
  }

  digest(): number {
    const rest = this.#rest;
    const merged = [1, 7, 12, 18].reduce((sum, bits, i) => sum + rotate(this.#lanes[i]!, bits), 0);
    let hash = (this.#length >= STRIPE_BYTES ? merged : P5) + this.#length;
    let at = 0;
    for (; at + 4 <= rest.length; at += 4) hash = imul(rotate(hash + imul(rest.readInt32LE(at), P3), 17), P4);
    for (; at < rest.length; at++) hash = imul(rotate(hash + imul(rest[at]!, P5), 11), P1);
    hash = imul(hash ^ (hash >>> 15), P2);
    hash = imul(hash ^ (hash >>> 13), P3);
    return (hash ^ (hash >>> 16)) >>> 0;
  }
}
