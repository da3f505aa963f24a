import { CELL_ONE, CELL_PRESENT, SUM } from "../../kernels/layout.ts";
import { t } from "../../types/index.ts";
import type { Aggregator, Always, Fold } from "./aggregator.ts";
import { oneCell, withCells } from "./cells.ts";
import { presentType } from "./missing.ts";
import { NUMBER_BYTES } from "./state-bytes.ts";

function counter(step: number, amountOf: (value: unknown) => number): Fold<unknown, number, number> {
  const fold: Fold<unknown, number, number> = {
    state: t.vlong,
    result: t.long,
    stateBytes: NUMBER_BYTES,
    start: amountOf,
    add: (seen, value) => seen + amountOf(value),
    merge: (seen, more) => seen + more,
    finish: (seen) => seen,
  };
  return withCells(fold, oneCell(SUM, t.long, amountOf, step));
}

const everyValue = counter(CELL_ONE, (value) => (value === undefined ? 0 : 1));
const presentValues = counter(CELL_PRESENT, (value) => (value === null || value === undefined ? 0 : 1));

/** The number of values, missing ones too: SQL's `COUNT(*)`. */
export function count(): Aggregator<unknown, Always<number>> {
  return { foldOf: () => everyValue };
}

/** The number of values that are not missing: SQL's `COUNT(column)`. */
export function countPresent(): Aggregator<unknown, Always<number>> {
  return { foldOf: (type) => (presentType(type) === type ? everyValue : presentValues) };
}
