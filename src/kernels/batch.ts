// A batch of pairs in the heap, whose layout is in layout.ts.
import type { Arena, Heap } from "./heap.ts";
import { BATCH_BYTES, KEYS, MARKS, VALUES } from "./layout.ts";

export class PairBatch {
  count = 0;
  /** Indexes into the heap's words. */
  readonly #keys: number;
  readonly #values: number;
  readonly #marks: number;

  constructor(
    readonly heap: Heap,
    readonly address: number,
  ) {
    this.#keys = (address + KEYS) >> 2;
    this.#values = (address + VALUES) >> 2;
    this.#marks = (address + MARKS) >> 2;
  }

  static in(arena: Arena): PairBatch {
    return new PairBatch(arena.heap, arena.allocate(BATCH_BYTES));
  }

  keyStart(index: number): number {
    return this.heap.words[this.#keys + 2 * index]!;
  }

  keyEnd(index: number): number {
    return this.heap.words[this.#keys + 2 * index + 1]!;
  }

  valueStart(index: number): number {
    return this.heap.words[this.#values + 2 * index]!;
  }

  valueEnd(index: number): number {
    return this.heap.words[this.#values + 2 * index + 1]!;
  }

  /** The bytes of a pair's key and value. */
  sizeOf(index: number): number {
    return this.keyEnd(index) - this.keyStart(index) + this.valueEnd(index) - this.valueStart(index);
  }

  mark(index: number): number {
    return this.heap.words[this.#marks + index]!;
  }

  setMark(index: number, mark: number): void {
    this.heap.words[this.#marks + index] = mark;
  }

  setKey(index: number, start: number, end: number): void {
    const { words } = this.heap;
    words[this.#keys + 2 * index] = start;
    words[this.#keys + 2 * index + 1] = end;
  }

  setValue(index: number, start: number, end: number): void {
    const { words } = this.heap;
    words[this.#values + 2 * index] = start;
    words[this.#values + 2 * index + 1] = end;
  }
}
