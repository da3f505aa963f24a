import { preview, UsageError, ValueError } from "../../errors.ts";
import { anyValue } from "../../types/dynamic.ts";
import { t } from "../../types/index.ts";
import type { Type } from "../../types/type.ts";
import type { Aggregator, Fold, ResultRule } from "./aggregator.ts";
import { readValues, writeValues } from "./bag.ts";
import { anyPresent, checkComparable } from "./dynamic.ts";
import { fieldType } from "./field.ts";
import { ofPresent, presentType } from "./missing.ts";

/** The result is one list in memory, so its length has limits. */
const MAX_PLACES = 1_000_000;
const MAX_TIES = 100_000;

export interface ListOfValues extends ResultRule {
  readonly result: NonNullable<this["value"]>[];
}

export interface TopOptions<Name extends string> {
  /** The field of a struct to rank by. Values that tie on it come in ascending order. By default the whole value. */
  readonly by?: Name | undefined;
  /** Goes on past `n` for as long as values tie with the last place: SQL's `WITH TIES`. */
  readonly withTies?: boolean | undefined;
}

type Ranked<Name extends string> = Aggregator<
  [Name] extends [never] ? unknown : { readonly [_ in Name]: unknown } | null,
  ListOfValues
>;

interface Ranking<T> {
  /** Negative if `a` takes the better place, and 0 for a tie. */
  compare(a: T, b: T): number;
  /** A value whose ranking field is missing takes no place. */
  competes(value: T): boolean;
}

/** Candidates pile up unsorted, and are cut back each time they have doubled. */
interface Leaders<T> {
  readonly values: T[];
  /** How many of `values` are in order, from the last cut. */
  sorted: number;
}

function rankingOf(name: string, type: Type<unknown>, sign: 1 | -1, by: string | undefined): Ranking<unknown> {
  const compareAs = (own: Type<unknown>, a: unknown, b: unknown): number => {
    if (own === anyPresent) checkComparable(name, a, b);
    return sign * own.compare(a, b);
  };
  if (by === undefined) return { compare: (a, b) => compareAs(type, a, b), competes: () => true };
  const field = fieldType(name, type, by);
  const order = field === anyValue ? anyPresent : field;
  const required = presentType(field) === field;
  const ranking: Ranking<Record<string, unknown>> = {
    compare: (a, b) => compareAs(order, a[by], b[by]),
    competes: (value) => required || (value[by] ?? null) !== null,
  };
  return ranking;
}

function leadersFold<T>(type: Type<T>, ranking: Ranking<T>, n: number, withTies: boolean): Fold<T, Leaders<T>, T[]> {
  const order = (a: T, b: T): number => ranking.compare(a, b) || type.compare(a, b);
  // Too many ties are an error only at the end, since a better value may yet displace them. One extra is the proof.
  const most = withTies ? n + MAX_TIES + 1 : n;

  function cut(leaders: Leaders<T>): T[] {
    const { values } = leaders;
    if (leaders.sorted === values.length) return values;
    values.sort(order);
    let kept = Math.min(n, values.length);
    while (kept < Math.min(most, values.length) && ranking.compare(values[kept]!, values[n - 1]!) === 0) kept++;
    leaders.sorted = values.length = kept;
    return values;
  }

  function add(leaders: Leaders<T>, value: T): Leaders<T> {
    const { values, sorted } = leaders;
    if (!ranking.competes(value) || (sorted >= n && ranking.compare(value, values[n - 1]!) > 0)) return leaders;
    if (values.push(value) > 2 * Math.max(n, sorted)) cut(leaders);
    return leaders;
  }

  return {
    state: {
      write: (leaders, out) => writeValues(type, cut(leaders), out),
      read(input) {
        const values = readValues(type, input);
        return { values, sorted: values.length };
      },
    },
    result: t.list(type),
    start: (value) => (ranking.competes(value) ? { values: [value], sorted: 1 } : { values: [], sorted: 0 }),
    add,
    merge: (leaders, other) => other.values.reduce(add, leaders),
    finish(leaders) {
      const values = cut(leaders);
      if (values.length <= n + MAX_TIES) return values;
      throw new ValueError(`more than ${MAX_TIES} further values tie for place ${n}; leave out withTies to keep ${n}`);
    },
  };
}

function leading<Name extends string>(name: string, sign: 1 | -1, n: number, options: TopOptions<Name>): Ranked<Name> {
  if (!Number.isInteger(n) || n < 1 || n > MAX_PLACES) {
    throw new UsageError(`agg.${name}() takes a number of values from 1 to ${MAX_PLACES}, not ${preview(n)}`);
  }
  return ofPresent(
    (type) => leadersFold(type, rankingOf(name, type, sign, options.by), n, options.withTies ?? false),
    () => [],
  );
}

/** The `n` greatest values, greatest first. Equal values each take a place: the top 2 of 5, 5, 3 are 5, 5. */
export function top<Name extends string = never>(n: number, options: TopOptions<Name> = {}): Ranked<NoInfer<Name>> {
  return leading("top", -1, n, options);
}

/** The `n` least values, least first. */
export function bottom<Name extends string = never>(n: number, options: TopOptions<Name> = {}): Ranked<NoInfer<Name>> {
  return leading("bottom", 1, n, options);
}
