// Keeps every record, but sorts a key that repeats only once.
//
// A key's first record goes into the sort buffer, with the key's number in front of its value. Later values go into a
// log, which grows down from the top of the buffer. At the spill one pass copies them below it, grouped by number:
//
//   records | the sort's arrays | free | groups: (length, value)... | log: (number, length, value)...
//
// A number is an int32 and a length is a byte. When grouping stops paying, records are plain until the next spill.
// They come after the numbered ones in the buffer, so the stable sort keeps all of a key's values in order.
import { KiB } from "../sizes.ts";
import { ByteWriter } from "../types/byte-writer.ts";
import { copyBytes } from "../types/bytes.ts";
import { SortingCollector } from "./collector.ts";
import { ABSENT, CombineTable, type Inserter } from "./combine-table.ts";
import { BATCH_KEYS, KeyBatch } from "./key-batch.ts";
import type { Run } from "./run.ts";
import type { RunWriter } from "./run-writer.ts";
import { RECORD_OVERHEAD_BYTES, VALUE_LENGTH } from "./sort-buffer.ts";

const NUMBER_BYTES = 4;

/** A longer value costs more to copy twice over than to sort. */
const LONGEST_VALUE_BYTES = 64;

/** The most that a pair takes beyond the bytes of a long key, whether as a record or in the log and a group. */
const PAIR_BYTES = RECORD_OVERHEAD_BYTES + 2 * LONGEST_VALUE_BYTES;

/**
 * Each key makes the table slower, so the more there are, the more often they must repeat.
 * Pairs that are spread evenly over N keys show about keys² / 2N repeats at first, so this passes an N of up to 2^19.
 */
function worthGrouping(keys: number, repeats: number): boolean {
  return keys < 4096 || repeats * 2 ** 20 >= keys * keys;
}

/** Keys that compare equal must have the same bytes. */
export class GroupingCollector extends SortingCollector implements Inserter {
  readonly #batch = new KeyBatch();
  /** Of the batch, each after its length. */
  readonly #values = new ByteWriter();
  readonly #valueStarts = new Int32Array(BATCH_KEYS);
  readonly #numbers = new Int32Array(BATCH_KEYS);
  /** A batch ends when it passes this, so it always fits an empty buffer. */
  readonly #batchBytes = Math.min(this.buffer.capacity / 4, 128 * KiB);
  readonly #table = CombineTable.of(this.buffer);
  /** For each number, the size of its group. In a spill, where the group starts, and so where the one before ends. */
  #groups = new Int32Array(1);
  #grouping = true;
  #keys = 0;
  #repeats = 0;
  /** Records below this address have numbers. */
  #numberedEnd = 0;
  #logStart = this.buffer.capacity;

  override add(partition: number, key: DataView, start: number, end: number, value: unknown, unchecked: boolean): void {
    const batch = this.#batch;
    const { view, length } = this.encode(value);
    if (!this.#grouping) this.makeRoom(end - start + length);
    if (this.#grouping && length <= LONGEST_VALUE_BYTES && end - start + PAIR_BYTES <= this.#batchBytes) {
      if (!batch.put(partition, key, start, end) && unchecked) this.checkKey(key, start, end);
      this.#valueStarts[batch.count] = this.#values.length;
      this.#values.byte(length);
      this.#values.range(view, 0, length);
      if (++batch.count === BATCH_KEYS || this.#pendingBytes > this.#batchBytes) this.#flush();
      return;
    }
    if (unchecked) this.checkKey(key, start, end);
    if (this.#grouping) {
      this.#flush();
      this.makeRoom(end - start + length);
      this.#grouping = false;
    }
    this.appendEncoded(partition, key, start, end);
  }

  override finish(): Run[] {
    this.#flush();
    return super.finish();
  }

  get #pendingBytes(): number {
    return this.#batch.count * PAIR_BYTES + this.#batch.long.length;
  }

  /** What is held beside the records, once there is room for this many keys. */
  #heldFor(keys: number): number {
    const log = this.buffer.capacity - this.#logStart;
    return 2 * log - NUMBER_BYTES * this.#repeats + this.#table.bytesFor(keys) + 2 * NUMBER_BYTES * keys;
  }

  #flush(): void {
    const { buffer } = this;
    const batch = this.#batch;
    if (batch.count === 0) return;
    if (buffer.used + this.#heldFor(this.#keys + batch.count) + this.#pendingBytes > buffer.capacity) this.spill();
    this.#reserve(this.#keys + batch.count);
    this.#table.lookUp(batch, this.#numbers, this);
    this.#logRepeats();
    batch.clear();
    this.#values.length = 0;
    this.#numberedEnd = buffer.end;
    this.#grouping = worthGrouping(this.#keys, this.#repeats);
    this.heldBytes = this.#heldFor(this.#keys);
  }

  #reserve(keys: number): void {
    this.#table.reserve(keys);
    if (keys < this.#groups.length) return;
    const larger = new Int32Array(2 * keys);
    larger.set(this.#groups);
    this.#groups = larger;
  }

  insert(index: number): number {
    const { buffer } = this;
    const { bytes, view } = this.#values;
    const at = this.#valueStarts[index]!;
    const address = this.#batch.appendTo(buffer, index, NUMBER_BYTES + bytes[at]!);
    const word = buffer.valueWord(address);
    buffer.words[word] = this.#keys++;
    copyBytes(view, at + 1, at + 1 + bytes[at]!, buffer.view, word * 4 + NUMBER_BYTES);
    return address;
  }

  #logRepeats(): void {
    const log = this.buffer.view;
    const { bytes, view } = this.#values;
    const groups = this.#groups;
    let logStart = this.#logStart;
    for (let i = 0; i < this.#batch.count; i++) {
      const number = this.#numbers[i]!;
      if (number === ABSENT) continue;
      const at = this.#valueStarts[i]!;
      const size = 1 + bytes[at]!;
      logStart -= NUMBER_BYTES + size;
      log.setInt32(logStart, number, true);
      copyBytes(view, at, at + size, log, logStart + NUMBER_BYTES);
      groups[number]! += size;
      this.#repeats++;
    }
    this.#logStart = logStart;
  }

  /** The log has its newest value first, so each group is filled from its end. */
  protected override spilling(): void {
    const { bytes, view, capacity } = this.buffer;
    const groups = this.#groups;
    groups[this.#keys] = this.#logStart;
    for (let number = this.#keys - 1, end = this.#logStart; number >= 0; number--) {
      const size = groups[number]!;
      groups[number] = end;
      end -= size;
    }
    for (let at = this.#logStart; at < capacity; ) {
      const number = view.getInt32(at, true);
      const size = 1 + bytes[at + NUMBER_BYTES]!;
      at += NUMBER_BYTES + size;
      groups[number]! -= size;
      copyBytes(view, at - size, at, view, groups[number]!);
    }
  }

  protected override spillRecord(
    writer: RunWriter,
    partition: number,
    address: number,
    start: number,
    end: number,
  ): void {
    if (address >= this.#numberedEnd) {
      super.spillRecord(writer, partition, address, start, end);
      return;
    }
    const { bytes, view, words } = this.buffer;
    const word = this.buffer.valueWord(address);
    const number = words[word]!;
    writer.append(
      partition,
      view,
      start,
      end,
      view,
      word * 4 + NUMBER_BYTES,
      word * 4 + words[address + VALUE_LENGTH]!,
    );
    for (let at = this.#groups[number]!, last = this.#groups[number + 1]!; at < last; at += 1 + bytes[at]!) {
      const valueEnd = at + 1 + bytes[at]!;
      if (!writer.repeat(view, at + 1, valueEnd)) writer.append(partition, view, start, end, view, at + 1, valueEnd);
    }
  }

  protected override spilled(): void {
    this.#table.clear();
    this.#groups.fill(0, 0, this.#keys + 1);
    this.#grouping = true;
    this.#keys = 0;
    this.#repeats = 0;
    this.#numberedEnd = 0;
    this.#logStart = this.buffer.capacity;
  }
}
