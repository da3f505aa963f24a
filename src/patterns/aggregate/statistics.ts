// What --agg can ask of a column of numbers or dates. Each result is text, since it may be either.
import { type Codec, type Fold, type Spool, t, ValueError, type ValueOf } from "howdah";
import { printDate } from "./dates.ts";
import { type Amount, Exact, isLess, rankOf } from "./exact.ts";
import { DATE, describeUnit, type Quantity } from "./quantities.ts";

export type Statistic = Fold<Quantity, unknown, string>;

/** The memory of a state that does not grow with its group, with room for amounts of a hundred digits. */
const EXTREME_BYTES = 160;
const SUMS_BYTES = 400;

/** Wire: 00 and a double, or 01 and text. */
const amountCodec: Codec<Amount> = {
  write(amount, out) {
    t.boolean.write(typeof amount === "string", out);
    if (typeof amount === "string") t.text.write(amount, out);
    else t.double.write(amount, out);
  },
  read: (input) => (t.boolean.read(input) ? t.text.read(input) : t.double.read(input)),
};

/** A fold of bare amounts. */
interface Measure<S> extends Omit<Fold<Amount, S, string>, "result" | "finish"> {
  /** `undefined` if there are too few values. */
  finish(state: S, isDate: boolean): Exact | undefined;
}

/** Keeps the unit beside the state. Each file has been held to one unit already, but two files may differ. */
function inOneUnit<S>(measure: Measure<S>): Statistic {
  const check = (unit: string, other: string): void => {
    if (unit === other) return;
    throw new ValueError(`a column has ${describeUnit(unit)} in one input file and ${describeUnit(other)} in another`);
  };
  const fold: Fold<Quantity, { readonly unit: string; state: S }, string> = {
    state: {
      write({ unit, state }, out) {
        t.text.write(unit, out);
        measure.state.write(state, out);
      },
      read: (input) => ({ unit: t.text.read(input), state: measure.state.read(input) }),
    },
    stateBytes: measure.stateBytes,
    result: t.text,
    start: ({ unit, amount }) => ({ unit, state: measure.start(amount) }),
    add(held, { unit, amount }) {
      check(held.unit, unit);
      held.state = measure.add(held.state, amount);
      return held;
    },
    merge(held, { unit, state }, scratch) {
      check(held.unit, unit);
      held.state = measure.merge(held.state, state, scratch);
      return held;
    },
    finish({ unit, state }) {
      const result = measure.finish(state, unit === DATE);
      return result === undefined ? "" : unit === DATE ? printDate(result) : `${result}`;
    },
  };
  return fold;
}

function extreme(pick: (best: Amount, other: Amount) => Amount): Statistic {
  return inOneUnit({
    state: amountCodec,
    stateBytes: EXTREME_BYTES,
    start: (amount) => amount,
    add: pick,
    merge: pick,
    finish: Exact.of,
  });
}

export const min = extreme((best, other) => (isLess(other, best) ? other : best));
export const max = extreme((best, other) => (isLess(best, other) ? other : best));

interface Sums {
  count: number;
  total: Exact;
  squares: Exact;
}

const ZERO = new Exact(0n);

function ofSums(needs: "total" | "squares", finish: Measure<Sums>["finish"]): Statistic {
  const start = (amount: Amount): Sums => {
    const total = Exact.of(amount);
    return { count: 1, total, squares: needs === "squares" ? total.times(total) : ZERO };
  };
  const merge = (sums: Sums, { count, total, squares }: Sums): Sums => {
    sums.count += count;
    sums.total = sums.total.plus(total);
    if (needs === "squares") sums.squares = sums.squares.plus(squares);
    return sums;
  };
  const add = (sums: Sums, amount: Amount): Sums => merge(sums, start(amount));
  const state: Codec<Sums> = {
    write({ count, total, squares }, out) {
      t.vlong.write(count, out);
      Exact.codec.write(total, out);
      Exact.codec.write(squares, out);
    },
    read: (input) => ({ count: t.vlong.read(input), total: Exact.codec.read(input), squares: Exact.codec.read(input) }),
  };
  return inOneUnit({ state, stateBytes: SUMS_BYTES, start, add, merge, finish });
}

function sampleVariance({ count, total, squares }: Sums): Exact | undefined {
  if (count < 2) return undefined;
  const spread = squares.times(Exact.of(count)).minus(total.times(total));
  return spread.over(BigInt(count) * BigInt(count - 1));
}

export const sum = ofSums("total", ({ total }) => total);
export const mean = ofSums("total", ({ total, count }, isDate) =>
  total.over(BigInt(count)).rounded(isDate ? 0 : undefined),
);
export const variance = ofSums("squares", (sums) => sampleVariance(sums)?.rounded());
export const stddev = ofSums("squares", (sums) => sampleVariance(sums)?.root().rounded());

const ranked = t.struct({ rank: t.text, amount: t.json<Amount>() });

/** A group with more values than this goes to a spool in reduce. */
const MAX_HELD = 4096;

interface Bag {
  held: Amount[];
  spool?: Spool<ValueOf<typeof ranked>>;
}

function* inOrder({ held, spool }: Bag): Iterable<Amount> {
  if (spool) for (const { amount } of spool) yield amount;
  else yield* held.sort((a, b) => (isLess(a, b) ? -1 : Number(isLess(b, a))));
}

/** The value at rank `fraction * (n - 1)`, interpolated as by SQL's PERCENTILE_CONT. */
export function quantile(fraction: Exact): Statistic {
  return inOneUnit<Bag>({
    state: {
      write({ held }, out) {
        t.vint.write(held.length, out);
        for (const amount of held) amountCodec.write(amount, out);
      },
      read: (input) => ({ held: Array.from({ length: t.vint.read(input) }, () => amountCodec.read(input)) }),
    },
    start: (amount) => ({ held: [amount] }),
    add(bag, amount) {
      bag.held.push(amount);
      return bag;
    },
    merge(bag, later, scratch) {
      for (const amount of later.held) bag.held.push(amount);
      if (!bag.spool && bag.held.length <= MAX_HELD) return bag;
      const spool = bag.spool ?? scratch.sortedSpool(ranked);
      for (const amount of bag.held) spool.add({ rank: rankOf(amount), amount });
      return { held: [], spool };
    },
    finish(bag) {
      const place = fraction.times(Exact.of((bag.spool?.size ?? bag.held.length) - 1));
      let toSkip = Number(place.floor());
      const way = place.minus(Exact.of(toSkip));
      let low: Exact | undefined;
      for (const amount of inOrder(bag)) {
        if (low) return low.plus(Exact.of(amount).minus(low).times(way));
        if (toSkip-- === 0) low = Exact.of(amount);
      }
      return low;
    },
  });
}
