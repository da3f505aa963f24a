import { ValueError } from "../../errors.ts";
import { SUM } from "../../kernels/layout.ts";
import type { Decimal } from "../../types/decimal.ts";
import type { Codec, Type } from "../../types/type.ts";
import type { Aggregator, Fold, SameAsValue } from "./aggregator.ts";
import { oneCell, withCells } from "./cells.ts";
import { decimalSum } from "./decimals.ts";
import { anyNumber } from "./dynamic.ts";
import { EXACT_SUM_BYTES, ExactSum, exactSum, exactSumCells, wideInteger } from "./exact-sum.ts";
import { ofPresentNumbers } from "./missing.ts";
import { ascending, isFloating, numeric } from "./numeric.ts";
import { NUMBER_BYTES } from "./state-bytes.ts";

/** A running total is a number while that is exact. It may pass 2^53 and come back, depending on the splits. */
export type Total = number | bigint;

/** No vlong of a safe integer starts with this byte, which announces eight bytes of a negative one. */
const WIDE = 0x80;

export const total: Codec<Total> = {
  write(value, out) {
    if (typeof value === "number") return out.vlong(value);
    out.byte(WIDE);
    wideInteger.write(value, out);
  },
  read(input) {
    if (input.bytes[input.position] !== WIDE) return input.vlong();
    input.skip(1);
    return wideInteger.read(input);
  },
};

export function addExactly(a: Total, b: Total): Total {
  if (typeof a === "number" && typeof b === "number") {
    const sum = a + b;
    if (Math.abs(sum) <= Number.MAX_SAFE_INTEGER) return sum;
  }
  return BigInt(a) + BigInt(b);
}

function integerSum(type: Type<Total>): Fold<Total, Total, Total> {
  const wide = type.shape.kind === "bigint";
  const fold: Fold<Total, Total, Total> = {
    state: total,
    result: type,
    stateBytes: wide ? 48 : NUMBER_BYTES,
    start: (value) => value,
    add: addExactly,
    merge: addExactly,
    finish(sum) {
      if (wide || typeof sum === "number") return sum;
      if (Number.isSafeInteger(Number(sum))) return Number(sum);
      throw new ValueError(`the sum ${sum} does not fit ${type.name}; t.bigint would fit`);
    },
  };
  return withCells(fold, wide ? undefined : oneCell(SUM, type, (value) => value as number));
}

/** Where some terms are bigints, so is a sum that is whole. */
function totalOf(sum: ExactSum): Total {
  if (!sum.hasBigints || !Number.isFinite(sum.special)) return sum.rounded();
  const { units, exponent } = sum.exact();
  const whole = units << BigInt(exponent);
  return whole << BigInt(-exponent) === units ? whole : sum.rounded();
}

function floatingSum(type: Type<Total>): Fold<number, ExactSum, Total> {
  const fold: Fold<number, ExactSum, Total> = {
    state: exactSum,
    result: type,
    stateBytes: EXACT_SUM_BYTES,
    start: (value) => new ExactSum().add(value),
    add: (sum, value) => sum.add(value),
    merge: (sum, other) => sum.merge(other),
    finish: totalOf,
  };
  return withCells(fold, type === anyNumber ? exactSumCells : undefined);
}

/** The sum, in the type of the values. Doubles are added exactly and rounded once. */
export function sum(): Aggregator<number | bigint | Decimal | null, SameAsValue> {
  return ofPresentNumbers("sum", (given) => {
    if (ascending(given).shape.kind === "decimal") return decimalSum(ascending(given) as Type<Decimal>);
    const type = numeric("sum", given);
    return isFloating(type) ? floatingSum(type) : integerSum(type);
  });
}
