// LZMA as LZMA2 uses it: chunks of known length, in which a range coder spells literals and copies of earlier output.
// The names follow the specification in the LZMA SDK.
//
// xz-decompress stops after the first of joined streams, and lets a thread have only one file open.
import { MiB } from "../../sizes.ts";
import { corrupt } from "./compression.ts";

/** The most that a chunk makes. The window is no smaller, so that it holds a whole one. */
const MAX_CHUNK_BYTES = 2 * MiB;

const SIGN = -0x80000000;
const HALF = 1024;
/** The states below this follow a literal. */
const AFTER_COPY = 7;

// Where each group of probabilities starts.
const IS_MATCH = 0;
const IS_REP = IS_MATCH + 12 * 16;
const IS_REP_0 = IS_REP + 12;
const IS_REP_1 = IS_REP_0 + 12;
const IS_REP_2 = IS_REP_1 + 12;
const IS_LONG_REP = IS_REP_2 + 12;
const SLOTS = IS_LONG_REP + 12 * 16;
const NEAR_DISTANCES = SLOTS + 4 * 64;
const ALIGN = NEAR_DISTANCES + 128;
const MATCH_LENGTHS = ALIGN + 16;
const REP_LENGTHS = MATCH_LENGTHS + 514;
const LITERALS = REP_LENGTHS + 514;

/** `range` and `code` are unsigned, but are kept as int32, which V8 does not box. */
class RangeDecoder {
  #range = -1;
  #code: number;
  #at = 5;
  readonly #stored: Buffer;
  readonly #probabilities: Uint16Array;

  constructor(stored: Buffer, probabilities: Uint16Array) {
    if (stored.length < 5 || stored[0] !== 0) throw corrupt("xz");
    this.#stored = stored;
    this.#probabilities = probabilities;
    this.#code = stored.readInt32BE(1);
  }

  get finished(): boolean {
    return this.#at === this.#stored.length && this.#code === 0;
  }

  bit(index: number): number {
    const probability = this.#probabilities[index]!;
    const bound = Math.imul(this.#range >>> 11, probability);
    let bit = 0;
    if ((this.#code ^ SIGN) < (bound ^ SIGN)) {
      this.#range = bound;
      this.#probabilities[index] = probability + ((2 * HALF - probability) >> 5);
    } else {
      this.#range = (this.#range - bound) | 0;
      this.#code = (this.#code - bound) | 0;
      this.#probabilities[index] = probability - (probability >> 5);
      bit = 1;
    }
    if (this.#range >>> 24 === 0) this.#shift();
    return bit;
  }

  /** The highest bit first. */
  tree(start: number, bits: number): number {
    let node = 1;
    for (let i = 0; i < bits; i++) node = (node << 1) | this.bit(start + node);
    return node - (1 << bits);
  }

  reverseTree(start: number, bits: number): number {
    let value = 0;
    for (let i = 0, node = 1; i < bits; i++) {
      node = (node << 1) | this.bit(start + node);
      value |= (node & 1) << i;
    }
    return value;
  }

  /** Bits that are as likely 0 as 1. */
  direct(bits: number): number {
    let value = 0;
    for (let i = 0; i < bits; i++) {
      this.#range >>>= 1;
      const bit = (this.#code ^ SIGN) < (this.#range ^ SIGN) ? 0 : 1;
      if (bit) this.#code = (this.#code - this.#range) | 0;
      value = (value << 1) | bit;
      if (this.#range >>> 24 === 0) this.#shift();
    }
    return value;
  }

  #shift(): void {
    if (this.#at === this.#stored.length) throw corrupt("xz", "a chunk ends too soon");
    this.#range <<= 8;
    this.#code = (this.#code << 8) | this.#stored[this.#at++]!;
  }
}

export class LzmaDecoder {
  /** A ring. Its length is a multiple of 16, so a place in it has the low bits of the place in the output. */
  readonly #window: Buffer;
  #position = 0;
  #wrapped = false;
  readonly #probabilities = new Uint16Array(LITERALS + (0x300 << 4));
  /** The last four distances, each less 1, the latest first. */
  readonly #reps = new Int32Array(4);
  #state = 0;
  #contextBits = 0;
  #literalMask = 0;
  #positionMask = 0;

  constructor(readonly dictionaryBytes: number) {
    this.#window = Buffer.alloc(Math.max(dictionaryBytes, MAX_CHUNK_BYTES));
  }

  resetDictionary(): void {
    this.#position = 0;
    this.#wrapped = false;
  }

  resetState(): void {
    this.#probabilities.fill(HALF);
    this.#reps.fill(0);
    this.#state = 0;
  }

  setProperties(byte: number): void {
    const [lc, lp, pb] = [byte % 9, Math.floor(byte / 9) % 5, Math.floor(byte / 45)];
    if (lc + lp > 4 || pb > 4) throw corrupt("xz");
    this.#contextBits = lc;
    this.#literalMask = (1 << lp) - 1;
    this.#positionMask = (1 << pb) - 1;
  }

  /** For a chunk that is not compressed. */
  remember(plain: Buffer): void {
    for (const byte of plain) this.#put(byte);
  }

  decode(stored: Buffer, length: number): Buffer {
    const coder = new RangeDecoder(stored, this.#probabilities);
    const start = this.#position;
    for (let left = length; left > 0; ) {
      const context = (this.#state << 4) + (this.#position & this.#positionMask);
      if (coder.bit(IS_MATCH + context) === 0) {
        this.#literal(coder);
        left--;
        continue;
      }
      const count = coder.bit(IS_REP + this.#state) === 0 ? this.#match(coder) : this.#rep(coder, context);
      const distance = this.#reps[0]!;
      if (count > left || distance < 0 || distance >= (this.#wrapped ? this.#window.length : this.#position)) {
        throw corrupt("xz", "a copy lies outside the data");
      }
      for (let i = 0; i < count; i++) this.#put(this.#before(distance));
      left -= count;
    }
    if (!coder.finished) throw corrupt("xz");
    const head = this.#window.subarray(start, start + length);
    return Buffer.concat([head, this.#window.subarray(0, length - head.length)]);
  }

  #put(byte: number): void {
    this.#window[this.#position++] = byte;
    if (this.#position < this.#window.length) return;
    this.#position = 0;
    this.#wrapped = true;
  }

  /** 0 gives the last byte. */
  #before(distance: number): number {
    const at = this.#position - distance - 1;
    return this.#window[at < 0 ? at + this.#window.length : at]!;
  }

  #literal(coder: RangeDecoder): void {
    const state = this.#state;
    const previous = this.#position > 0 || this.#wrapped ? this.#before(0) : 0;
    const context = ((this.#position & this.#literalMask) << this.#contextBits) + (previous >> (8 - this.#contextBits));
    const start = LITERALS + 0x300 * context;
    let node = 1;
    if (state >= AFTER_COPY) {
      // The byte that the copy would have gone on with is a guide, for as long as the bits agree.
      const guide = this.#before(this.#reps[0]!);
      for (let shift = 7; shift >= 0; shift--) {
        const expected = (guide >> shift) & 1;
        node = (node << 1) | coder.bit(start + ((1 + expected) << 8) + node);
        if ((node & 1) !== expected) break;
      }
    }
    while (node < 0x100) node = (node << 1) | coder.bit(start + node);
    this.#put(node & 0xff);
    this.#state = state < 4 ? 0 : state < 10 ? state - 3 : state - 6;
  }

  /** A copy from a new distance. Returns its length. */
  #match(coder: RangeDecoder): number {
    const length = this.#length(coder, MATCH_LENGTHS);
    const slot = coder.tree(SLOTS + 64 * Math.min(length - 2, 3), 6);
    const bits = (slot >> 1) - 1;
    let distance = slot < 4 ? slot : (2 | (slot & 1)) << bits;
    if (slot >= 14) distance |= (coder.direct(bits - 4) << 4) | coder.reverseTree(ALIGN, 4);
    else if (slot >= 4) distance |= coder.reverseTree(NEAR_DISTANCES + distance - slot, bits);
    this.#promote(3, distance);
    this.#state = this.#state < AFTER_COPY ? 7 : 10;
    return length;
  }

  /** A copy from one of the last distances. Returns its length. */
  #rep(coder: RangeDecoder, context: number): number {
    const state = this.#state;
    if (coder.bit(IS_REP_0 + state) === 1) {
      const rank = coder.bit(IS_REP_1 + state) === 0 ? 1 : 2 + coder.bit(IS_REP_2 + state);
      this.#promote(rank, this.#reps[rank]!);
    } else if (coder.bit(IS_LONG_REP + context) === 0) {
      this.#state = state < AFTER_COPY ? 9 : 11;
      return 1;
    }
    this.#state = state < AFTER_COPY ? 8 : 11;
    return this.#length(coder, REP_LENGTHS);
  }

  /** Puts `distance` first, and drops the one that had this rank. */
  #promote(rank: number, distance: number): void {
    for (let i = rank; i > 0; i--) this.#reps[i] = this.#reps[i - 1]!;
    this.#reps[0] = distance;
  }

  #length(coder: RangeDecoder, start: number): number {
    const short = start + 2 + 8 * (this.#position & this.#positionMask);
    if (coder.bit(start) === 0) return 2 + coder.tree(short, 3);
    return coder.bit(start + 1) === 0 ? 10 + coder.tree(short + 128, 3) : 18 + coder.tree(start + 258, 8);
  }
}
