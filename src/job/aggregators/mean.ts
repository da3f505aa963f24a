import { CELL_PRESENT, CELL_VALUE, SUM } from "../../kernels/layout.ts";
import type { Decimal } from "../../types/decimal.ts";
import { t } from "../../types/index.ts";
import type { Aggregator, Fold, ResultRule } from "./aggregator.ts";
import { type Cells, readCell, withCells, writeCell } from "./cells.ts";
import { decimalMean } from "./decimals.ts";
import { Dyadic } from "./dyadic.ts";
import { anyNumber } from "./dynamic.ts";
import { EXACT_SUM_BYTES, ExactSum, exactSum, exactSumCells } from "./exact-sum.ts";
import { ofPresentNumbers } from "./missing.ts";
import {
  ascending,
  type Between,
  isDecimal,
  isFloating,
  isInteger,
  type Numeric,
  nearestDate,
  numeric,
  overDates,
} from "./numeric.ts";
import { NUMBER_BYTES, objectBytes } from "./state-bytes.ts";
import { addExactly, type Total, total } from "./sum.ts";

export interface BetweenValues extends ResultRule {
  readonly result: Between<this["value"]>;
}

interface Counted<S> {
  count: number;
  sum: S;
}

/** The steps of an exact sum, and its one rounding. */
interface Summation<S> extends Omit<Fold<Numeric, S, number>, "result" | "finish"> {
  readonly stateBytes: number;
  divide(sum: S, count: number): number;
}

function meanBy<S>(sums: Summation<S>): Fold<Numeric, Counted<S>, number> {
  return {
    state: {
      write({ count, sum }, out) {
        out.vlong(count);
        sums.state.write(sum, out);
      },
      read: (input) => ({ count: input.vlong(), sum: sums.state.read(input) }),
    },
    result: t.double,
    stateBytes: objectBytes(NUMBER_BYTES, sums.stateBytes),
    start: (value) => ({ count: 1, sum: sums.start(value) }),
    add(state, value) {
      state.count++;
      state.sum = sums.add(state.sum, value);
      return state;
    },
    merge(state, other, scratch) {
      state.count += other.count;
      state.sum = sums.merge(state.sum, other.sum, scratch);
      return state;
    },
    finish: ({ count, sum }) => sums.divide(sum, count),
  };
}

const integers: Summation<Total> = {
  state: total,
  stateBytes: NUMBER_BYTES,
  start: (value) => value,
  add: addExactly,
  merge: addExactly,
  divide: (sum, count) => (typeof sum === "number" ? sum / count : Dyadic.of(sum).over(BigInt(count))),
};

const doubles: Summation<ExactSum> = {
  state: exactSum,
  stateBytes: EXACT_SUM_BYTES,
  start: (value) => new ExactSum().add(value),
  add: (sum, value) => sum.add(value),
  merge: (sum, other) => sum.merge(other),
  divide: (sum, count) => sum.rounded(count),
};

/** The mean of values that are integers, or stand for them. */
function withMeanCells<V, R>(fold: Fold<V, Counted<Total>, R>, integerOf: (value: V) => number): typeof fold {
  return withCells(fold, {
    codes: [SUM, SUM],
    sources: [CELL_PRESENT, CELL_VALUE].map((step) => ({ step, path: [] })),
    write(value, out) {
      writeCell(1, out);
      writeCell(integerOf(value), out);
    },
    read: (input) => ({ count: readCell(input), sum: readCell(input) }),
    printed: undefined,
  });
}

const countedDoubles: Cells<Numeric, Counted<ExactSum>> = {
  codes: [SUM, ...exactSumCells.codes],
  sources: [{ step: CELL_PRESENT, path: [] }],
  fits: (value) => exactSumCells.fits!(value as number),
  write(value, out) {
    writeCell(1, out);
    exactSumCells.write(value as number, out);
  },
  read: (input) => ({ count: readCell(input), sum: exactSumCells.read(input) }),
  printed: undefined,
};

/** The double nearest to the true mean. The mean of dates is a date, and that of Decimals a Decimal. */
export function mean(): Aggregator<Numeric | Decimal | Date | null, BetweenValues> {
  return ofPresentNumbers("mean", (given) => {
    const type = ascending(given);
    if (isDecimal(type)) return decimalMean(type);
    if (type.shape.kind === "date") return withMeanCells(overDates(meanBy(integers), t.date, nearestDate), Number);
    if (type === anyNumber) return withCells(meanBy(doubles), countedDoubles);
    if (isFloating(numeric("mean", given, "numbers or dates"))) return meanBy(doubles);
    return isInteger(type) ? withMeanCells(meanBy(integers), Number) : meanBy(integers);
  });
}
