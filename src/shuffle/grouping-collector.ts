// Keeps every record, but holds and sorts a key that repeats only once: see kernels/assembly/groups.ts.
//
// When grouping stops paying, records are plain until the next spill. They come after the groups in the buffer, so the
// stable sort keeps all of a key's values in order.

import type { Codec } from "../types/type.ts";
import type { CollectorSetup } from "./collector.ts";
import { SortingCollector } from "./collector.ts";

/** The kernels' Group, which starts as zeros. */
const GROUP_BYTES = 12;
/** Longer values cost more to copy twice over than to sort. */
const MAX_MEAN_VALUE_BYTES = 64;

/**
 * Each key makes the table slower, so the more there are, the more often they must repeat.
 * Pairs that are spread evenly over N keys show about keys² / 2N repeats at first, so this passes an N of up to 2^19.
 */
function worthGrouping(keys: number, repeats: number): boolean {
  return keys < 4096 || repeats * 2 ** 20 >= keys * keys;
}

/** Keys that compare equal must have the same bytes. */
export class GroupingCollector extends SortingCollector {
  readonly #emptyGroup: number;
  #grouping = true;
  /** Since the last spill. */
  #grouped = 0;

  constructor(setup: CollectorSetup, values: Codec<unknown>) {
    super(setup, values, true);
    this.#emptyGroup = setup.arena.place(new Uint8Array(GROUP_BYTES));
  }

  protected override put(from: number, to: number): number {
    const { batch, buffer } = this;
    const { kernels } = this.heap;
    this.#grouping &&= worthGrouping(buffer.count, this.#grouped - buffer.count) && this.#hasShortValues(from, to);
    if (!this.#grouping) return super.put(from, to);
    const found = kernels.lookUp(buffer.address, batch.address, from, to, this.#emptyGroup, GROUP_BYTES);
    const logged = kernels.logValues(buffer.address, batch.address, from, found);
    this.#grouped += logged - from;
    return logged;
  }

  /** Judges by a few. */
  #hasShortValues(from: number, to: number): boolean {
    let excess = 0;
    for (let i = from; i < to; i += 64)
      excess += this.batch.valueEnd(i) - this.batch.valueStart(i) - MAX_MEAN_VALUE_BYTES;
    return excess <= 0;
  }

  protected override spilled(): void {
    this.#grouping = true;
    this.#grouped = 0;
  }
}
