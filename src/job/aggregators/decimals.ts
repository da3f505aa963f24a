// The folds of Decimals. Their sums are exact, so they do not depend on the order of the values.

import {
  BILLION,
  CELL_BILLIONTHS,
  CELL_ONES,
  CELL_PRESENT,
  MAX,
  PRINT_DECIMAL_SUM,
  SUM,
} from "../../kernels/layout.ts";
import { Decimal, decimalOf, scaledOf } from "../../types/decimal.ts";
import { t } from "../../types/index.ts";
import { MAX_QUICK_PLACES, placesOf, Scaled } from "../../types/scaled.ts";
import type { Codec, Type } from "../../types/type.ts";
import type { Fold } from "./aggregator.ts";
import { type Cells, oneCell, readCell, withCells, writeCell } from "./cells.ts";
import { wideInteger } from "./exact-sum.ts";

const ZERO = new Scaled(0n);

/** The memory of one number, with room for a hundred digits. */
const NUMBER_BYTES = 160;

const scaled: Codec<Scaled> = {
  write({ units, exponent }, out) {
    wideInteger.write(units, out);
    out.vlong(exponent);
  },
  read: (input) => new Scaled(wideInteger.read(input), input.vlong()),
};

/** The state is null only for the row of no values. */
export function decimalExtreme(type: Type<Decimal>, code: number): Fold<Decimal, Decimal | null, Decimal> {
  const sign = code === MAX ? 1 : -1;
  const pick = (best: Decimal | null, other: Decimal | null): Decimal | null =>
    !best || (other && sign * other.compare(best) > 0) ? other : best;
  const fold: Fold<Decimal, Decimal | null, Decimal> = {
    state: t.optional(type),
    result: type,
    stateBytes: NUMBER_BYTES,
    start: (value) => value,
    add: pick,
    merge: pick,
    finish: (best) => best!,
  };
  return withCells(fold, {
    ...oneCell(code, type, ({ value }: Decimal) => value as number),
    fits: ({ value }) => typeof value === "number",
    read(input) {
      const value = readCell(input);
      return Number.isFinite(value) ? new Decimal(value) : null;
    },
  });
}

/** A cell for the ones, and one for the billionths. */
const sumCells: Cells<Decimal, Scaled> = {
  codes: [SUM, SUM],
  sources: [CELL_ONES, CELL_BILLIONTHS].map((step) => ({ step, path: [] })),
  fits: ({ value }) => typeof value === "number" && placesOf(value) >= 0,
  write(decimal, out) {
    const value = decimal.value as number;
    const scale = 10 ** placesOf(value);
    writeCell(Math.trunc(value), out);
    writeCell((Math.round(value * scale) % scale) * (BILLION / scale), out);
  },
  read: (input) => new Scaled(BigInt(readCell(input)) * BigInt(BILLION) + BigInt(readCell(input)), -MAX_QUICK_PLACES),
  printed: undefined,
};

export function decimalSum(type: Type<Decimal>): Fold<Decimal, Scaled, Decimal> {
  const fold: Fold<Decimal, Scaled, Decimal> = {
    state: scaled,
    result: type,
    stateBytes: NUMBER_BYTES,
    start: scaledOf,
    add: (sum, value) => sum.plus(scaledOf(value)),
    merge: (sum, other) => sum.plus(other),
    finish: decimalOf,
  };
  const printed = type === t.decimal ? [{ instruction: PRINT_DECIMAL_SUM, cell: 0 }] : undefined;
  return withCells(fold, { ...sumCells, printed });
}

interface Sums {
  count: number;
  total: Scaled;
  squares: Scaled;
}

function ofSums<R>(needsSquares: boolean, result: Type<R>, finish: (sums: Sums) => R): Fold<Decimal, Sums, R> {
  const start = (value: Decimal): Sums => {
    const total = scaledOf(value);
    return { count: 1, total, squares: needsSquares ? total.times(total) : ZERO };
  };
  const merge = (sums: Sums, { count, total, squares }: Sums): Sums => {
    sums.count += count;
    sums.total = sums.total.plus(total);
    if (needsSquares) sums.squares = sums.squares.plus(squares);
    return sums;
  };
  const state: Codec<Sums> = {
    write({ count, total, squares }, out) {
      out.vlong(count);
      scaled.write(total, out);
      scaled.write(squares, out);
    },
    read: (input) => ({ count: input.vlong(), total: scaled.read(input), squares: scaled.read(input) }),
  };
  const add = (sums: Sums, value: Decimal): Sums => merge(sums, start(value));
  return { state, result, stateBytes: 3 * NUMBER_BYTES, start, add, merge, finish };
}

/** That of times is rounded to a millisecond. */
export function decimalMean(type: Type<Decimal>): Fold<Decimal, Sums, Decimal> {
  const places = type.shape.kind === "timestamp" ? 0 : undefined;
  const fold = ofSums(false, type, ({ total, count }) => decimalOf(total.over(BigInt(count)).rounded(places)));
  return withCells(fold, {
    ...sumCells,
    codes: [...sumCells.codes, SUM],
    sources: [...sumCells.sources, { step: CELL_PRESENT, path: [] }],
    write(value, out) {
      sumCells.write(value, out);
      writeCell(1, out);
    },
    read: (input) => ({ total: sumCells.read(input), count: readCell(input), squares: ZERO }),
  });
}

export function decimalSpread(name: "variance" | "stddev", isSample: boolean): Fold<Decimal, Sums, Decimal | null> {
  return ofSums<Decimal | null>(true, isSample ? t.optional(t.decimal) : t.decimal, ({ count, total, squares }) => {
    const freedom = count - Number(isSample);
    if (freedom === 0) return null;
    const scatter = squares.times(Scaled.of(count)).minus(total.times(total));
    const variance = scatter.over(BigInt(count) * BigInt(freedom));
    return decimalOf((name === "stddev" ? variance.root() : variance).rounded());
  });
}
