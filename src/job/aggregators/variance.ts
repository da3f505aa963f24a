// The textbook formula, (n Σx² - (Σx)²) / n², is unstable only because its sums are rounded. These sums are exact,
// so nothing cancels; and unlike Welford's running mean, they do not depend on the order of the values.

import { preview, UsageError } from "../../errors.ts";
import type { Decimal } from "../../types/decimal.ts";
import { t } from "../../types/index.ts";
import type { Codec } from "../../types/type.ts";
import type { Aggregator, Fold, ResultRule } from "./aggregator.ts";
import { decimalSpread } from "./decimals.ts";
import { Dyadic } from "./dyadic.ts";
import { EXACT_SUM_BYTES, ExactSum, exactSum, wideInteger } from "./exact-sum.ts";
import { ofPresentNumbers } from "./missing.ts";
import { ascending, type Numeric, numeric } from "./numeric.ts";
import { NUMBER_BYTES, objectBytes } from "./state-bytes.ts";

/** Between these, a square is exactly the sum of two doubles. Beyond them it could underflow or overflow. */
const MIN_PLAIN = 2 ** -480;
const MAX_PLAIN = 2 ** 480;

/** Cuts a double into halves of 26 bits, whose products are exact (Veltkamp and Dekker). */
const SPLITTER = 2 ** 27 + 1;

const ZERO = Dyadic.of(0);

class Moments {
  constructor(
    public count = 0,
    readonly sum = new ExactSum(),
    readonly squares = new ExactSum(),
    /** The squares that doubles cannot hold. */
    public wideSquares = ZERO,
  ) {}

  add(value: Numeric): this {
    this.count++;
    this.sum.add(value);
    if (typeof value === "number" && Math.abs(value) > MIN_PLAIN && Math.abs(value) < MAX_PLAIN) {
      const spread = SPLITTER * value;
      const high = spread - (spread - value);
      const low = value - high;
      const square = value * value;
      this.squares.add(square).add(high * high - square + 2 * high * low + low * low);
    } else if (typeof value === "bigint" || (value !== 0 && Number.isFinite(value))) {
      const exact = Dyadic.of(value);
      this.wideSquares = this.wideSquares.plus(exact.times(exact));
    }
    return this;
  }

  merge(other: Moments): this {
    this.count += other.count;
    this.sum.merge(other.sum);
    this.squares.merge(other.squares);
    if (other.wideSquares !== ZERO) this.wideSquares = this.wideSquares.plus(other.wideSquares);
    return this;
  }

  /** n Σx² - (Σx)² */
  scatter(): Dyadic {
    const sum = this.sum.exact();
    return this.squares.exact().plus(this.wideSquares).times(Dyadic.of(this.count)).minus(sum.times(sum));
  }
}

const moments: Codec<Moments> = {
  write({ count, sum, squares, wideSquares }, out) {
    out.vlong(count);
    exactSum.write(sum, out);
    exactSum.write(squares, out);
    wideInteger.write(wideSquares.units, out);
    if (wideSquares.units !== 0n) out.vlong(wideSquares.exponent);
  },
  read(input) {
    const state = new Moments(input.vlong(), exactSum.read(input), exactSum.read(input));
    const units = wideInteger.read(input);
    if (units !== 0n) state.wideSquares = new Dyadic(units, input.vlong());
    return state;
  },
};

/** Whether the values are a sample, which divides by n - 1, or the whole population, which divides by n. */
export type Basis = "sample" | "population";

type SpreadOf<V> = V extends Decimal ? Decimal : V extends null ? null : number;

/** A sample of one value has no spread. */
export interface SpreadRule<B extends Basis> extends ResultRule {
  readonly result: SpreadOf<this["value"]> | ([B] extends ["population"] ? never : null);
}

type Spread<B extends Basis> = Aggregator<Numeric | Decimal | null, SpreadRule<B>>;

function spread<B extends Basis>(
  name: "variance" | "stddev",
  basis: Basis,
  round: (scatter: Dyadic, divisor: bigint) => number,
): Spread<B> {
  if (basis !== "sample" && basis !== "population") {
    throw new UsageError(`agg.${name}() takes "sample" or "population", not ${preview(basis)}`);
  }
  const fold: Fold<Numeric, Moments, number | null> = {
    state: moments,
    result: basis === "sample" ? t.optional(t.double) : t.double,
    stateBytes: objectBytes(NUMBER_BYTES, EXACT_SUM_BYTES, EXACT_SUM_BYTES, NUMBER_BYTES),
    start: (value) => new Moments().add(value),
    add: (state, value) => state.add(value),
    merge: (state, other) => state.merge(other),
    finish(state) {
      const freedom = basis === "sample" ? state.count - 1 : state.count;
      if (freedom === 0) return null;
      if (!Number.isFinite(state.sum.special)) return Number.NaN;
      return round(state.scatter(), BigInt(state.count) * BigInt(freedom));
    },
  };
  return ofPresentNumbers(name, (type) => {
    if (ascending(type).shape.kind === "decimal") return decimalSpread(name, basis === "sample");
    numeric(name, type);
    return fold;
  });
}

/** The double nearest to the true variance, of a sample by default. A sample of one value gives null. */
export function variance<B extends Basis = "sample">(basis?: B): Spread<NoInfer<B>> {
  return spread<B>("variance", basis ?? "sample", (scatter, divisor) => scatter.over(divisor));
}

/** The double nearest to the true standard deviation, of a sample by default. A sample of one value gives null. */
export function stddev<B extends Basis = "sample">(basis?: B): Spread<NoInfer<B>> {
  return spread<B>("stddev", basis ?? "sample", (scatter, divisor) => scatter.rootOver(divisor));
}
