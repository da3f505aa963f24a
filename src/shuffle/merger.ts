// The records of several segments in key order, a batch at a time: see kernels/assembly/merge.ts.

import type { SortedPairs } from "../job/output-format.ts";
import { PairBatch } from "../kernels/batch.ts";
import type { Arena, Heap } from "../kernels/heap.ts";
import type { KeyComparator } from "../kernels/kernels.ts";
import { KiB } from "../sizes.ts";
import type { ByteReader } from "../types/byte-reader.ts";
import type { Cursor, KeyCodec } from "./record.ts";
import { RawRecord } from "./record.ts";
import type { KeyRange, Run } from "./run.ts";
import type { Segment } from "./run-reader.ts";
import type { RunSink } from "./run-writer.ts";
import { RunWriter } from "./run-writer.ts";

/** Each read opens its file, so it should be worth that. Beyond this, the blocks of a merge leave the cache. */
const READ_BYTES = 256 * KiB;
const PREFIX_BYTES = 8;

export interface MergerSetup {
  readonly arena: Arena;
  readonly keys: KeyCodec;
  readonly range: KeyRange;
  /** The memory for the segments' blocks. */
  readonly mergeBytes: number;
  /** Set if the values are cells, which are then folded for each key as far as they can be. */
  readonly codes?: number | undefined;
  readonly onRead: (bytes: number) => void;
}

export class Merger implements Cursor, SortedPairs {
  readonly batch: PairBatch;
  position = 0;
  /** How many records were folded into others. */
  folded = 0;
  readonly partitionBytes: number;
  readonly #setup: MergerSetup;
  readonly #heap: Heap;
  readonly #segments: readonly Segment[];
  readonly #capacities: number[];
  readonly #blocks: number[];
  readonly #address: number;
  readonly #carry: number;
  readonly #owned: number[] = [];
  readonly #record = new RawRecord();
  /** For keys with an order of their own: the last key of each segment that was decoded, and where it was. */
  readonly #decoded: ({ address: number; key: unknown } | undefined)[] = [];
  /** Whether a pair after the batch's `count` waits to be carried over. */
  #carrying = false;
  #starved = -1;
  #ended: boolean;

  constructor(segments: readonly Segment[], setup: MergerSetup) {
    const { arena, keys, range, mergeBytes, codes } = setup;
    const { kernels } = arena.heap;
    const own = (address: number): number => this.#owned[this.#owned.push(address) - 1]!;
    const share = Math.min(Math.floor(mergeBytes / segments.length), READ_BYTES);
    this.#setup = setup;
    this.#heap = arena.heap;
    this.#segments = segments;
    this.#ended = segments.length === 0;
    this.partitionBytes = keys.partitionBytes;
    this.batch = PairBatch.in(arena);
    this.#capacities = segments.map(({ run, bytesLeft }) => Math.min(Math.max(run.largestBlock, share), bytesLeft));
    let next = own(arena.allocate(this.#capacities.reduce((sum, bytes) => sum + bytes, 0)));
    this.#blocks = this.#capacities.map((bytes) => {
      next += bytes;
      return next - bytes;
    });
    this.#carry = own(arena.allocate(segments.reduce((most, { run }) => Math.max(most, run.largestBlock), 0)));
    this.#address = own(arena.allocate(kernels.mergerBytes(segments.length)));
    const orderedBytes = keys.type.byteOrdered ? PREFIX_BYTES : keys.partitionBytes;
    kernels.openMerger(this.#address, segments.length, orderedBytes, codes !== undefined, codes ?? 0);
    const [from, to] = [range.from, range.to].map((bound) => (bound ? own(arena.place(bound)) : 0)) as [number, number];
    kernels.setRange(this.#address, from, from + (range.from?.length ?? 0), to, to + (range.to?.length ?? 0));
    for (const index of segments.keys()) this.#feed(index);
  }

  peek(): RawRecord | undefined {
    if (this.position === this.batch.count && !this.nextBatch()) return undefined;
    const { batch, position } = this;
    const record = this.#record;
    record.bytes = this.#heap.bytes;
    record.view = this.#heap.view;
    record.keyStart = batch.keyStart(position) + this.partitionBytes;
    record.keyEnd = batch.keyEnd(position);
    record.valueStart = batch.valueStart(position);
    record.valueEnd = batch.valueEnd(position);
    record.repeat = batch.mark(position) !== 0;
    return record;
  }

  peekRepeat(reader: ByteReader): boolean {
    const { batch, position } = this;
    if (position === batch.count || batch.mark(position) === 0) return false;
    reader.over(this.#heap, batch.valueStart(position), batch.valueEnd(position));
    return true;
  }

  advance(): void {
    this.position++;
  }

  /** Replaces the batch with one that has at least a pair. The key and the mark after its last are the next pair's. */
  nextBatch(): boolean {
    const { batch } = this;
    const heap = this.#heap;
    this.position = 0;
    do {
      if (this.#carrying) heap.kernels.carryOver(batch.address, batch.count, this.#carry);
      batch.count = 0;
      if (this.#ended) return false;
      if (this.#starved >= 0) this.#feed(this.#starved);
      heap.comparator = this.#compare;
      const count = heap.kernels.merge(this.#address, batch.address, Number(this.#carrying));
      this.#ended = heap.result(0) !== 0;
      this.#starved = heap.result(1);
      this.folded += heap.result(2);
      this.#carrying = !this.#ended && count > 0;
      batch.count = count - Number(this.#carrying);
      if (!this.#carrying) {
        batch.setMark(count, 0);
        batch.setKey(count, 0, 0);
      }
    } while (batch.count === 0);
    return true;
  }

  #feed(index: number): void {
    const start = this.#blocks[index]!;
    const end = this.#segments[index]!.read(this.#heap, start, this.#capacities[index]!);
    this.#heap.kernels.feed(this.#address, index, start, end);
    this.#decoded[index] = undefined;
    this.#setup.onRead(end - start);
  }

  readonly #compare: KeyComparator = (a, aKey, aEnd, b, bKey, bEnd) =>
    Math.sign(this.#setup.keys.type.compare(this.#keyOf(a, aKey, aEnd), this.#keyOf(b, bKey, bEnd)));

  #keyOf(index: number, address: number, end: number): unknown {
    if (this.#decoded[index]?.address !== address) {
      this.#decoded[index] = { address, key: this.#setup.keys.read(this.#heap, address + this.partitionBytes, end) };
    }
    return this.#decoded[index]!.key;
  }

  /** Writes the records that are left as a run. */
  writeTo(sink: RunSink): Run[] {
    const writer = new RunWriter(this.#setup.arena, sink, this.#setup.keys);
    while (this.nextBatch()) writer.write(this.batch, 0, this.batch.count);
    return writer.finish().map((run) => (this.#segments[0]?.run.leads ? { ...run, leads: true } : run));
  }

  close(): void {
    for (const address of [this.batch.address, ...this.#owned]) this.#setup.arena.free(address);
  }
}
