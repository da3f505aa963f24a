// Keeps one state for each key, and folds values into it in JavaScript. The kernels' table finds the keys.
//
// Values and states stay objects. What the kernels see of either is its place in an array, as an int32.

import type { Fold } from "../job/aggregators/aggregator.ts";
import type { Feed } from "../job/aggregators/feeds.ts";
import type { PairBatch } from "../kernels/batch.ts";
import { BATCH_PAIRS, CELL_BYTES } from "../kernels/layout.ts";
import type { RowTable } from "../kernels/row-table.ts";
import { CHUNK_BYTES } from "../storage/chunks.ts";
import { ByteReader } from "../types/byte-reader.ts";
import { ByteWriter } from "../types/byte-writer.ts";
import type { Type } from "../types/type.ts";
import type { CollectorSetup } from "./collector.ts";
import { Collector, heapBytes, type RowSteps } from "./collector.ts";
import type { RunWriter } from "./run-writer.ts";

type AnyFold = Fold<unknown, unknown, unknown> & { readonly feed?: Feed<unknown> | undefined };

const NUMBER_BYTES = 4;
/** A value that is an object may be of any size. If it is not measured, few are held. */
const FEW_VALUES = 32;

/**
 * What a state takes with its place in an array. Both count twice: the states of the last spill, and the array's
 * smaller selves, stay in the heap until V8 next collects it.
 */
function stateCostOf({ stateBytes = 0 }: AnyFold): number {
  return 2 * (8 + stateBytes);
}

/** Gives an error of the fold's its context. By then the record that was emitted has long gone. */
export type FoldFailure = (error: unknown, key: unknown) => unknown;

/** Keys that compare equal must have the same bytes, or a group would be folded out of order. */
export class FoldingCollector extends Collector {
  readonly #setup: CollectorSetup;
  readonly #fold: AnyFold;
  readonly #type: Type<unknown>;
  readonly #failure: FoldFailure;
  /** A record's value is the place of its state plus one, so it starts as these zeros. */
  readonly #noState: number;
  /** While these are all numbers, V8 stores them unboxed, as a typed array would. */
  readonly #states: unknown[] = [];
  #stateCount = 0;
  readonly #values: unknown[] = [];
  #valueCount = 0;
  readonly #encoded = new ByteWriter();
  /** Set if states can grow. Each value is then presumed to stay in its state, until the states are next weighed. */
  readonly #measuring: boolean;
  #measuredBytes = 0;
  #valueBytes = 0;
  /** Set while the values of the batch are cells, for the fold's feed. */
  #cells: ByteReader | undefined;

  constructor(setup: CollectorSetup, fold: AnyFold, type: Type<unknown>, failure: FoldFailure) {
    super(setup, true, stateCostOf(fold));
    this.#setup = setup;
    this.#fold = fold;
    this.#type = type;
    this.#failure = failure;
    this.#noState = setup.arena.place(new Uint8Array(NUMBER_BYTES));
    this.#measuring = fold.stateBytes === undefined;
    if (!this.#measuring && !isFlat(type)) this.maxStaged = FEW_VALUES;
  }

  protected writeValue(value: unknown, out: ByteWriter): void {
    const copy = this.#type.copy(value);
    if (this.#measuring) {
      this.#encoded.length = 0;
      this.#type.write(copy, this.#encoded);
      this.#valueBytes += heapBytes(this.#encoded.length);
      // The stage is kept to a small share of the buffer.
      this.maxStaged = this.#valueBytes > this.#setup.bufferBytes / 16 ? 0 : BATCH_PAIRS;
    }
    this.#values[this.#valueCount] = copy;
    out.int32(this.#valueCount++);
  }

  override addRows(rows: RowTable, steps: RowSteps): number {
    this.#cells = new ByteReader(this.heap.bytes);
    const count = super.addRows(rows, steps);
    this.#cells = undefined;
    if (this.#measuring) this.#measuredBytes += count * (heapBytes(steps.cells * CELL_BYTES) - heapBytes(0));
    if (this.#valueCount === 0) this.flushed();
    else this.flush();
    return count;
  }

  protected put(from: number, to: number): number {
    const { batch, buffer, heap } = this;
    const found = heap.kernels.lookUp(buffer.address, batch.address, from, to, this.#noState, NUMBER_BYTES);
    if (this.#cells) return this.#feed(this.#cells, from, found);
    const fold = this.#fold;
    const states = this.#states;
    let i = from;
    try {
      for (; i < found; i++) {
        const value = this.#values[heap.view.getInt32(batch.valueStart(i))];
        const number = heap.view.getInt32(batch.mark(i));
        if (number > 0) states[number - 1] = fold.add(states[number - 1], value);
        else this.#start(batch.mark(i), fold.start(value));
      }
    } catch (error) {
      throw this.#failure(error, this.#setup.keys.read(heap, batch.keyStart(i) + this.givenBytes, batch.keyEnd(i)));
    }
    // The words of a text share one value, which counts for each of them.
    if (this.#measuring) this.#measuredBytes += (this.#valueBytes / this.#valueCount) * (found - from);
    return found;
  }

  #feed(cells: ByteReader, from: number, to: number): number {
    const { batch, heap } = this;
    const feed = this.#fold.feed!;
    const states = this.#states;
    for (let i = from; i < to; i++) {
      const number = heap.view.getInt32(batch.mark(i));
      cells.over(heap, batch.valueStart(i), batch.valueEnd(i));
      if (number > 0) states[number - 1] = feed.add(states[number - 1], cells);
      else this.#start(batch.mark(i), feed.start(cells));
    }
    return to;
  }

  #start(record: number, state: unknown): void {
    this.#states[this.#stateCount++] = state;
    this.heap.view.setInt32(record, this.#stateCount);
    if (!this.#measuring) return;
    this.#encoded.length = 0;
    this.#fold.state.write(state, this.#encoded);
    this.#measuredBytes += heapBytes(this.#encoded.length);
  }

  protected override flushed(): void {
    this.#valueCount = this.#valueBytes = 0;
    const room = this.heap.kernels.roomIn(this.buffer.address);
    if (this.#measuredBytes <= room) return;
    this.#measuredBytes = 0;
    this.buffer.forEach(this.#setup.keys, (_record, keyStart, keyEnd) => {
      this.#encoded.length = 0;
      this.#measuredBytes += heapBytes(this.#encodeState(keyStart, keyEnd).length);
    });
    // Weighing again soon would cost more than the spill.
    if (this.#measuredBytes > room / 2) this.spill();
  }

  /** A state that does not fit its type fails the task. A job must not catch that and go on with half a batch. */
  #encodeState(keyStart: number, keyEnd: number): ByteWriter {
    try {
      this.#fold.state.write(this.#states[this.heap.view.getInt32(keyEnd) - 1], this.#encoded);
      return this.#encoded;
    } catch (error) {
      throw this.#failure(error, this.#setup.keys.read(this.heap, keyStart, keyEnd));
    }
  }

  /** Puts each state's bytes in the place of its number, some at a time. */
  protected override write(sorted: PairBatch, writer: RunWriter): void {
    const { arena, keys } = this.#setup;
    const out = this.#encoded;
    for (let from = 0, to = 0; from < sorted.count; from = to) {
      for (out.length = 0; to < sorted.count && out.length < CHUNK_BYTES; to++) {
        sorted.setValue(
          to,
          out.length,
          this.#encodeState(sorted.keyStart(to) + keys.partitionBytes, sorted.keyEnd(to)).length,
        );
      }
      const bytes = arena.place(out.contents());
      for (let i = from; i < to; i++) sorted.setValue(i, bytes + sorted.valueStart(i), bytes + sorted.valueEnd(i));
      writer.write(sorted, from, to);
      arena.free(bytes);
    }
  }

  protected override spilled(): void {
    this.#states.fill(0);
    this.#stateCount = this.#measuredBytes = 0;
  }
}

/** Whether all values of a type are small. */
function isFlat({ shape }: Type<unknown>): boolean {
  if (shape.kind === "struct") return shape.fields.every(([, field]) => isFlat(field));
  if (shape.kind === "optional" || shape.kind === "desc") return isFlat(shape.item);
  return !["text", "rawText", "bytes", "list", "json", "opaque"].includes(shape.kind);
}
