// Keeps one state for each key, for an aggregator whose states are cells that the kernels fold.

import type { Fold } from "../job/aggregators/aggregator.ts";
import type { Cells } from "../job/aggregators/cells.ts";
import { codesOf, stateWriter, writeEmptyCells } from "../job/aggregators/cells.ts";
import { SUM } from "../kernels/layout.ts";
import { ByteWriter } from "../types/byte-writer.ts";
import { anyValue } from "../types/dynamic.ts";
import { t } from "../types/index.ts";
import type { Type } from "../types/type.ts";
import type { CollectorSetup } from "./collector.ts";
import { SortingCollector } from "./collector.ts";

export class CellCollector extends SortingCollector {
  readonly #codes: number;
  readonly #emptyRow: number;
  readonly #rowBytes: number;
  readonly #fold: Fold<unknown, unknown, unknown>;
  readonly #cells: Cells<unknown, unknown>;
  readonly #writeState: (state: unknown, out: ByteWriter) => void;
  readonly #type: Type<unknown>;
  #folding = true;

  constructor(
    setup: CollectorSetup,
    fold: Fold<unknown, unknown, unknown>,
    cells: Cells<unknown, unknown>,
    type: Type<unknown>,
  ) {
    super(setup, type, true);
    this.#fold = fold;
    this.#cells = cells;
    this.#writeState = stateWriter(fold.state);
    this.#type = type;
    const row = new ByteWriter();
    writeEmptyCells(cells, row);
    this.#codes = codesOf(cells);
    this.#rowBytes = row.length;
    this.#emptyRow = setup.arena.place(row.contents());
  }

  protected override writeValue(given: unknown, out: ByteWriter): void {
    const type = this.#type;
    // Cells keep nothing of a value, so one that needs no check, or gets it from `fits`, is not copied.
    const isGood = type === anyValue || (type === t.date && given instanceof Date && !Number.isNaN(given.getTime()));
    const value = isGood ? given : type.copy(given);
    if (this.#cells.fits?.(value) === false) {
      this.#writeState(this.#fold.start(value), out);
      this.misfits++;
    } else {
      this.#cells.write(value, out);
    }
  }

  protected override put(from: number, to: number): number {
    if (!this.#folding) return super.put(from, to);
    const { batch, buffer } = this;
    const { kernels } = this.heap;
    const found = kernels.lookUp(buffer.address, batch.address, from, to, this.#emptyRow, this.#rowBytes);
    const refused =
      this.#codes === SUM
        ? kernels.tallyPairs(buffer.address, batch.address, from, found)
        : kernels.foldPairs(batch.address, from, found, this.#codes);
    if (refused > 0) this.#keepRefused(from, found);
    return found;
  }

  /** A value that has no cells, or would take a sum past 2^53, becomes a record of its own. Cells can be folded in any order. */
  #keepRefused(from: number, to: number): void {
    this.#folding = false;
    for (let i = from; i < to; i++) if (this.batch.mark(i) === 0) this.putAll(i, i + 1);
    this.#folding = true;
  }
}
