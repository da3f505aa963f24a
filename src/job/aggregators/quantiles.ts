// The quantile q of n sorted values lies at rank q (n - 1), counted from 0. Between two ranks it is interpolated,
// as by SQL's PERCENTILE_CONT.

import { preview, UsageError } from "../../errors.ts";
import { Decimal } from "../../types/decimal.ts";
import { bareDecimal } from "../../types/decimals.ts";
import { t } from "../../types/index.ts";
import type { Type } from "../../types/type.ts";
import type { Aggregator, ResultRule } from "./aggregator.ts";
import { type Bag, bagFold, type Sorted } from "./bag.ts";
import { Dyadic } from "./dyadic.ts";
import { numberFeed, withFeed } from "./feeds.ts";
import type { BetweenValues } from "./mean.ts";
import { ofPresentNumbers } from "./missing.ts";
import { ascending, type Between, isDecimal, type Numeric, nearestDate, numeric, overDates } from "./numeric.ts";

type ListBetween<V> = V extends null ? null : Between<V>[];

export interface ListBetweenValues extends ResultRule {
  readonly result: ListBetween<this["value"]>;
}

interface Fraction {
  readonly part: bigint;
  readonly whole: bigint;
}

/** The fraction as it was written: 0.1 is a tenth, although its double is a little more. */
function decimal(aggregator: string, q: number): Fraction {
  if (typeof q !== "number" || !(q >= 0 && q <= 1)) {
    throw new UsageError(`agg.${aggregator}() takes fractions from 0 to 1, such as 0.95, not ${preview(q)}`);
  }
  const [significand, exponent] = q.toExponential().split("e") as [string, string];
  const digits = significand.replace(".", "");
  return { part: BigInt(digits), whole: 10n ** BigInt(digits.length - 1 - Number(exponent)) };
}

/** The double nearest to the point that lies a fraction of the way from `low` to `high`. */
function interpolate(low: Numeric, high: Numeric, { part, whole }: Fraction): number {
  if (part === 0n || low === high) return Number(low);
  if (typeof low === "number" && typeof high === "number") {
    const sum = low + high;
    if (!Number.isFinite(low) || !Number.isFinite(high)) return sum;
    if (2n * part === whole && Number.isFinite(sum)) return sum / 2;
  }
  const weighted = (value: Numeric, weight: bigint): Dyadic => Dyadic.of(value).times(Dyadic.of(weight));
  return weighted(low, whole - part)
    .plus(weighted(high, part))
    .over(whole);
}

/** The same point, exactly. The fraction's whole is a power of ten. */
function interpolateDecimals(low: Decimal["value"], high: Decimal["value"], { part, whole }: Fraction): Decimal {
  return new Decimal(high)
    .minus(low)
    .times(`${part}e-${`${whole}`.length - 1}`)
    .plus(low);
}

function select<V, R>(
  values: Sorted<V>,
  fractions: readonly Fraction[],
  between: (low: V, high: V, way: Fraction) => R,
): R[] {
  const last = BigInt(values.size - 1);
  const places = fractions.map(({ part, whole }) => ({
    low: Number((part * last) / whole),
    high: Number((part * last + whole - 1n) / whole),
    way: { part: (part * last) % whole, whole },
  }));
  const found = values.at(places.flatMap(({ low, high }) => [low, high]));
  return places.map(({ way }, i) => between(found[2 * i]!, found[2 * i + 1]!, way));
}

/** Whether the result is the one quantile, or the list of them. */
interface Layout {
  type<T>(item: Type<T>): Type<unknown>;
  value<T>(items: T[]): unknown;
}

const SINGLE: Layout = { type: (item) => item, value: (items) => items[0] };
const LIST: Layout = { type: (item) => t.list(item), value: (items) => items };

function ranking<V, Rule extends ResultRule>(name: string, qs: readonly number[], layout: Layout): Aggregator<V, Rule> {
  const fractions = qs.map((q) => decimal(name, q));
  return ofPresentNumbers(name, (type) => {
    const plain = ascending(type);
    if (isDecimal(plain)) {
      const bare = bagFold(bareDecimal, "needed", layout.type(plain), (values) =>
        layout.value(select(values, fractions, interpolateDecimals)),
      );
      const ofDecimals = {
        ...bare,
        start: ({ value }: Decimal) => bare.start(value),
        add: (bag: Bag<Decimal["value"]>, { value }: Decimal) => bare.add(bag, value),
      };
      return withFeed(ofDecimals, numberFeed(bare));
    }
    if (plain.shape.kind === "date") {
      const times = bagFold(t.long, "needed", t.list(t.double), (values) => select(values, fractions, interpolate));
      const ofDates = overDates(times, layout.type(t.date), (found) => layout.value(found.map(nearestDate)));
      return withFeed(ofDates, numberFeed(times));
    }
    const numbers = numeric(name, type, "numbers or dates");
    const ofNumbers = bagFold(numbers, "needed", layout.type(t.double), (values) =>
      layout.value(select(values, fractions, interpolate)),
    );
    return withFeed(ofNumbers, numbers.shape.kind === "bigint" ? undefined : numberFeed(ofNumbers));
  });
}

/** The middle value, or the mean of the middle two. Exact, in bounded memory. */
export function median(): Aggregator<Numeric | Decimal | Date | null, BetweenValues> {
  return ranking("median", [0.5], SINGLE);
}

/** The value that a fraction `q` of the values lie below: 0.95 is the 95th percentile. Exact, in bounded memory. */
export function quantile(q: number): Aggregator<Numeric | Decimal | Date | null, BetweenValues> {
  return ranking("quantile", [q], SINGLE);
}

/** A list of quantiles, for the cost of one. */
export function quantiles(qs: readonly number[]): Aggregator<Numeric | Decimal | Date | null, ListBetweenValues> {
  if (!Array.isArray(qs) || qs.length === 0) {
    throw new UsageError(`agg.quantiles() takes a list of fractions, such as [0.5, 0.95], not ${preview(qs)}`);
  }
  return ranking("quantiles", qs, LIST);
}
