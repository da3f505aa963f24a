// Numbers the keys of a SortBuffer: open addressing with linear probing.
// A `Map` would need a string per key, stops at 2^24 entries, and cannot say how much memory it holds.
//
// A slot is four words: a key's tag (see key-batch.ts), then its number plus one, or 0 for a vacant slot.
// A buffer holds fewer than 2^24 keys, which leaves the top byte of that word for a tally: see `defer`.
// In the slot of a long key, the tag's middle word is the address of its record.
import { equalBytes } from "../types/bytes.ts";
import { BATCH_KEYS, hashOfTag, type KeyBatch, LONG, TAG_WORDS } from "./key-batch.ts";
import { prefetch } from "./prefetch.ts";
import { KEY_LENGTH, keyStart, PARTITION, type SortBuffer } from "./sort-buffer.ts";

export const ABSENT = -1;

const SLOT_WORDS = 4;
const NUMBER = 3;
const NUMBER_BITS = 24;
const NUMBER_MASK = (1 << NUMBER_BITS) - 1;
const MAX_TALLY = 255;
const MAX_LOAD = 0.6;

const TABLES = new WeakMap<SortBuffer, CombineTable>();

export interface Inserter {
  /** Appends the record of a key of the batch, and returns its address. */
  insert(index: number): number;
}

export class CombineTable {
  readonly #buffer: SortBuffer;
  #slots = new Int32Array(SLOT_WORDS << 1);
  /** A hash shifted by this is a slot. */
  #shift = 31;
  #used = false;
  /** The slot of each key of the last batch. */
  readonly #places = new Int32Array(BATCH_KEYS);

  private constructor(buffer: SortBuffer) {
    this.#buffer = buffer;
  }

  /** An empty table. A buffer has only one, since V8 would be slow to free those that its tasks had dropped. */
  static of(buffer: SortBuffer): CombineTable {
    const table = TABLES.get(buffer) ?? new CombineTable(buffer);
    TABLES.set(buffer, table);
    table.clear();
    return table;
  }

  /** The size of the table once it has room for this many keys. */
  bytesFor(keys: number): number {
    let bytes = this.#slots.byteLength;
    while (keys > (bytes / (SLOT_WORDS * 4)) * MAX_LOAD) bytes *= 2;
    return bytes;
  }

  reserve(keys: number): void {
    const old = this.#slots;
    const bytes = this.bytesFor(keys);
    if (bytes === old.byteLength) return;
    const slots = new Int32Array(bytes / 4);
    const shift = Math.clz32(slots.length / SLOT_WORDS) + 1;
    for (let from = 0; from < old.length; from += SLOT_WORDS) {
      if (old[from + NUMBER] === 0) continue;
      const third = old[from + 2]!;
      let to = (hashOfTag(old[from]!, third === LONG ? 0 : old[from + 1]!, third) >>> shift) * SLOT_WORDS;
      while (slots[to + NUMBER] !== 0) to = (to + SLOT_WORDS) & (slots.length - 1);
      for (let word = 0; word < SLOT_WORDS; word++) slots[to + word] = old[from + word]!;
    }
    this.#slots = slots;
    this.#shift = shift;
  }

  /**
   * Fills `numbers` with the number of each key of a batch, or ABSENT for a key that is new. Such a key goes to the
   * inserter, and is numbered by the place of its record in the buffer. There must be room for them all.
   */
  lookUp(batch: KeyBatch, numbers: Int32Array, inserter: Inserter): void {
    this.#used = true;
    this.#prefetch(batch);
    const places = this.#places;
    const slots = this.#slots;
    const mask = slots.length - 1;
    const { tags, count } = batch;
    for (let i = 0; i < count; i++) {
      const first = tags[i * TAG_WORDS]!;
      const second = tags[i * TAG_WORDS + 1]!;
      const third = tags[i * TAG_WORDS + 2]!;
      let at = places[i]!;
      for (; slots[at + NUMBER] !== 0; at = (at + SLOT_WORDS) & mask) {
        if (slots[at] !== first || slots[at + 2] !== third) continue;
        if (third === LONG ? this.#holds(slots[at + 1]!, batch, i) : slots[at + 1] === second) break;
      }
      const number = (slots[at + NUMBER]! & NUMBER_MASK) - 1;
      places[i] = at;
      numbers[i] = number;
      if (number !== ABSENT) continue;
      const address = inserter.insert(i);
      slots[at] = first;
      slots[at + 1] = third === LONG ? address : second;
      slots[at + 2] = third;
      slots[at + NUMBER] = this.#buffer.count;
    }
  }

  /** Finds where each search starts, and fetches those slots together. A search would wait out each miss alone. */
  #prefetch({ tags, count }: KeyBatch): void {
    const starts = this.#places;
    const slots = this.#slots;
    const shift = this.#shift;
    for (let i = 0, tag = 0; i < count; i++, tag += TAG_WORDS) {
      starts[i] = (hashOfTag(tags[tag]!, tags[tag + 1]!, tags[tag + 2]!) >>> shift) * SLOT_WORDS;
    }
    prefetch(slots, starts, 0, count, NUMBER);
  }

  #holds(address: number, { long, starts, ends, partitions }: KeyBatch, index: number): boolean {
    const { words, view } = this.#buffer;
    const start = keyStart(address);
    return (
      words[address + PARTITION] === partitions[index] &&
      equalBytes(view, start, start + words[address + KEY_LENGTH]!, long.view, starts[index]!, ends[index]!)
    );
  }

  /**
   * Adds an integer to the tally of a key of the last batch. Its slot is in the cache by now, and its state may not be.
   * Returns what the tally cannot hold, for the caller to add to the state.
   */
  defer(index: number, amount: number): number {
    if (amount < 0 || amount > MAX_TALLY) return amount;
    const at = this.#places[index]! + NUMBER;
    const word = this.#slots[at]!;
    const tally = (word >>> NUMBER_BITS) + amount;
    this.#slots[at] = (word & NUMBER_MASK) | (tally << NUMBER_BITS);
    return tally & ~MAX_TALLY;
  }

  /** Visits each key that has something in its tally. */
  forEachTally(visit: (number: number, tally: number) => void): void {
    const slots = this.#slots;
    for (let at = NUMBER; at < slots.length; at += SLOT_WORDS) {
      const tally = slots[at]! >>> NUMBER_BITS;
      if (tally !== 0) visit((slots[at]! & NUMBER_MASK) - 1, tally);
    }
  }

  /** Forgets the keys and keeps the size, since the next spill is likely to need as much. */
  clear(): void {
    if (this.#used) this.#slots.fill(0);
    this.#used = false;
  }
}
