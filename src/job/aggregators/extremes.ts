import { MAX, MIN } from "../../kernels/layout.ts";
import { t } from "../../types/index.ts";
import type { Type } from "../../types/type.ts";
import type { Aggregator, Fold, SameAsValue } from "./aggregator.ts";
import { oneCell, withCells } from "./cells.ts";
import { decimalExtreme } from "./decimals.ts";
import { anyPresent, dynamicExtreme } from "./dynamic.ts";
import { ofPresent } from "./missing.ts";
import { isDecimal, isFloating, isInteger, nearestDate, overDates } from "./numeric.ts";
import { NUMBER_BYTES } from "./state-bytes.ts";

/** Keeps whichever of two values `pick` prefers. */
function picking<V>(type: Type<V>, pick: (best: V, other: V) => V): Fold<V, V, V> {
  return {
    state: type,
    result: type,
    stateBytes: isInteger(type) || isFloating(type) ? NUMBER_BYTES : undefined,
    start: (value) => value,
    add: pick,
    merge: pick,
    finish: (best) => best,
  };
}

function extreme(sign: 1 | -1, pickInteger: (a: number, b: number) => number): Aggregator<unknown, SameAsValue> {
  return ofPresent((type) => {
    if (type === anyPresent) return dynamicExtreme(sign);
    const code = sign > 0 ? MAX : MIN;
    if (type.shape.kind === "date") {
      const dates = overDates(picking(t.long, pickInteger), t.date, nearestDate);
      return withCells(
        dates,
        oneCell(code, t.date, (date) => date.getTime()),
      );
    }
    if (isInteger(type))
      return withCells(
        picking(type as Type<number>, pickInteger),
        oneCell(code, type, (value) => value),
      );
    if (isDecimal(type)) return decimalExtreme(type, code);
    // There is nothing to keep but the key, which makes this the way to drop repeats.
    if (type === t.null)
      return withCells(
        picking(t.null, () => null),
        { codes: [], sources: [], write() {}, read: () => null, printed: [] },
      );
    return picking(type, (best, other) => (sign * type.compare(other, best) > 0 ? other : best));
  });
}

/** The value that would come first as a key. */
export const min = (): Aggregator<unknown, SameAsValue> => extreme(-1, (a, b) => Math.min(a, b));

/** The value that would come last as a key. */
export const max = (): Aggregator<unknown, SameAsValue> => extreme(1, (a, b) => Math.max(a, b));
