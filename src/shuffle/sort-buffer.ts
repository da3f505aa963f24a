// Holds map output until it is spilled, in a region of the heap whose layout is in kernels/assembly/buffer.ts.

import type { PairBatch } from "../kernels/batch.ts";
import type { Arena, Heap } from "../kernels/heap.ts";
import { KiB, MiB } from "../sizes.ts";
import type { KeyCodec } from "./record.ts";

const HEADER_BYTES = 8;
const ENTRY_BYTES = 16;
/** Where an entry has the address of its record. */
const ENTRY_RECORD = 8;
const SLOT_BYTES = 16;
/** A slot has 28 bits for the place of a record. */
export const MAX_BUFFER_BYTES = 256 * MiB;

export class SortBuffer {
  /** Of the kernels' own description of the buffer. */
  readonly address: number;
  readonly #arena: Arena;
  readonly #heap: Heap;
  readonly #recordBytes: number;
  readonly #maxSlots: number;
  readonly #region: number;
  /** Stands in for the region until the buffer is cleared, when one pair is too large for that. */
  #larger: number | undefined;

  /** With a table, up to a third of the capacity is the table's. */
  constructor(arena: Arena, capacity: number, hasTable: boolean) {
    const bytes = Math.min(capacity, MAX_BUFFER_BYTES);
    this.#arena = arena;
    this.#heap = arena.heap;
    this.#maxSlots = hasTable ? Math.max(2 ** Math.floor(Math.log2(bytes / 3 / SLOT_BYTES)), 4) : 0;
    this.#recordBytes = Math.max(bytes - this.#maxSlots * SLOT_BYTES, 0);
    this.#region = arena.allocate(this.#recordBytes + this.#maxSlots * SLOT_BYTES);
    this.address = arena.allocate(arena.heap.kernels.sortBufferBytes.value);
    this.clear();
  }

  get count(): number {
    return this.#heap.kernels.recordCount(this.address);
  }

  clear(): void {
    if (this.#larger) this.#arena.free(this.#larger);
    this.#larger = undefined;
    this.#heap.kernels.clearBuffer(this.address, this.#region, this.#region + this.#recordBytes, this.#maxSlots);
  }

  /** Empties the buffer, and makes it large enough for one pair of this size. */
  enlargeFor(keyBytes: number, valueBytes: number): void {
    const bytes = keyBytes + (this.#maxSlots > 0 ? 2 : 1) * valueBytes + KiB;
    const slots = Math.min(this.#maxSlots, 4);
    this.clear();
    this.#larger = this.#arena.allocate(bytes + slots * SLOT_BYTES);
    this.#heap.kernels.clearBuffer(this.address, this.#larger, this.#larger + bytes, slots);
  }

  /** Visits the records in the order they came. A key is given without its partition. */
  forEach({ partitionBytes }: KeyCodec, visit: (record: number, keyStart: number, keyEnd: number) => void): void {
    for (let left = this.count, record = this.#larger ?? this.#region; left > 0; left--) {
      const keyEnd = record + HEADER_BYTES + this.#heap.view.getInt32(record, true);
      visit(record, record + HEADER_BYTES + partitionBytes, keyEnd);
      record = keyEnd + this.#heap.view.getInt32(record + 4, true);
    }
  }

  /** Orders the records by partition, then key. Equal keys stay in the order they came. */
  sort(keys: KeyCodec): void {
    const heap = this.#heap;
    heap.kernels.addTallies(this.address);

    const entries = heap.kernels.makeEntries(this.address);
    if (keys.type.byteOrdered) {
      heap.kernels.sortEntries(this.address);
      heap.kernels.placeGroups(this.address);
      while (heap.kernels.gatherGroups(this.address));
      return;
    }
    const decoded: { record: number; partition: number; key: unknown }[] = [];
    this.forEach(keys, (record, start, end) => {
      decoded.push({ record, partition: keys.partitionAt(heap, start), key: keys.read(heap, start, end) });
    });
    decoded.sort((a, b) => a.partition - b.partition || keys.type.compare(a.key, b.key));
    for (const [i, { record }] of decoded.entries()) {
      heap.view.setInt32(entries + i * ENTRY_BYTES + ENTRY_RECORD, record, true);
      heap.view.setInt32(entries + i * ENTRY_BYTES + ENTRY_RECORD + 4, 0, true);
    }
  }

  /** Fills a batch with the next of the sorted pairs. False when there are none. */
  take(batch: PairBatch): boolean {
    batch.count = this.#heap.kernels.takeSorted(this.address, batch.address);
    return batch.count > 0;
  }

  release(): void {
    this.clear();
    this.#arena.free(this.#region);
    this.#arena.free(this.address);
  }
}
