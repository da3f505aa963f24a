// Merges sorted cursors with a loser tree. Equal keys come out in the order of their cursors.
//
// Cursor i is leaf i + n of a binary tree in heap order. Each inner node remembers the loser of the match played
// there, so replacing the winner takes one comparison per level.
// Most matches are decided by the first six bytes of the keys, which are kept as a number for each cursor.
import { compareBytes, equalBytes } from "../types/bytes.ts";
import type { Cursor, KeyCodec, RawRecord } from "./record.ts";

const PREFIX_BYTES = 6;

function prefixOf({ view, keyStart, keyEnd }: RawRecord): number {
  if (keyEnd - keyStart >= PREFIX_BYTES) return view.getUint32(keyStart) * 0x10000 + view.getUint16(keyStart + 4);
  let prefix = 0;
  for (let i = keyStart; i < keyStart + PREFIX_BYTES; i++) prefix = prefix * 256 + (i < keyEnd ? view.getUint8(i) : 0);
  return prefix;
}

export class Merger implements Cursor {
  readonly #cursors: readonly Cursor[];
  readonly #heads: (RawRecord | undefined)[] = [];
  readonly #losers: Int32Array;
  /** Infinite for a cursor that has ended, and 0 for any key with an order of its own. */
  readonly #prefixes: Float64Array;
  /** Set for keys with an order of their own. Each head's key is then decoded once, into `decoded`. */
  readonly #comparing: KeyCodec | undefined;
  readonly #decoded: unknown[] = [];
  #winner = -1;

  constructor(cursors: readonly Cursor[], keys: KeyCodec) {
    this.#cursors = cursors;
    this.#losers = new Int32Array(cursors.length);
    this.#prefixes = new Float64Array(cursors.length);
    this.#comparing = keys.type.byteOrdered ? undefined : keys;
  }

  next(): RawRecord | undefined {
    let winner = this.#winner;
    if (winner < 0) return this.#first();
    const last = this.#heads[winner];
    if (last === undefined) return undefined;
    const { view, keyStart, keyEnd } = last;
    const prefixes = this.#prefixes;
    const prefix = prefixes[winner]!;

    // The key that won a moment ago wins again.
    const following = this.#advance(winner);
    if (following?.repeat) return following;

    const losers = this.#losers;
    for (let node = (winner + losers.length) >> 1; node > 0; node >>= 1) {
      const rival = losers[node]!;
      const lead = prefixes[rival]! - prefixes[winner]!;
      // Who wins is a coin toss, so the two are swapped by a mask and not by a branch.
      const swap = (rival ^ winner) & -(lead !== 0 ? +(lead < 0) : +this.#beats(rival, winner));
      losers[node] = rival ^ swap;
      winner ^= swap;
    }
    this.#winner = winner;
    const record = this.#heads[winner];
    if (record === undefined) return undefined;
    record.repeat =
      prefixes[winner] === prefix && equalBytes(view, keyStart, keyEnd, record.view, record.keyStart, record.keyEnd);
    return record;
  }

  #first(): RawRecord | undefined {
    const count = this.#cursors.length;
    for (let i = 0; i < count; i++) this.#advance(i);
    const play = (node: number): number => {
      if (node >= count) return node - count;
      const left = play(2 * node);
      const right = play(2 * node + 1);
      const leftWins = this.#beats(left, right);
      this.#losers[node] = leftWins ? right : left;
      return leftWins ? left : right;
    };
    this.#winner = count > 0 ? play(1) : 0;
    return this.#heads[this.#winner];
  }

  #advance(index: number): RawRecord | undefined {
    const record = this.#cursors[index]!.next();
    this.#heads[index] = record;
    if (record === undefined) this.#prefixes[index] = Infinity;
    else if (record.repeat) return record;
    else if (this.#comparing) this.#decoded[index] = this.#comparing.read(record, record.keyStart, record.keyEnd);
    else this.#prefixes[index] = prefixOf(record);
    return record;
  }

  #beats(first: number, second: number): boolean {
    const a = this.#heads[first];
    const b = this.#heads[second];
    if (a === undefined || b === undefined) return b === undefined;
    const order = this.#comparing
      ? this.#comparing.type.compare(this.#decoded[first], this.#decoded[second])
      : compareBytes(a.view, a.keyStart, a.keyEnd, b.view, b.keyStart, b.keyEnd);
    return order < 0 || (order === 0 && first < second);
  }
}
