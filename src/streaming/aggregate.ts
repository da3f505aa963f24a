// `-reducer aggregate`: Hadoop's ValueAggregatorReducer. A key is TYPE:name, and the type says what to compute.

import { preview, ValueError } from "../errors.ts";
import { ExactSum } from "../job/aggregators/exact-sum.ts";
import type { Context } from "../job/context.ts";
import type { ByteRange } from "../job/input-format.ts";
import type { Scratch } from "../job/scratch.ts";
import { t } from "../types/index.ts";
import { printed } from "../types/type.ts";
import { bytesOf, field, fieldOf } from "./field.ts";

type Values = Iterable<ByteRange>;
type Aggregate = (values: Values, scratch: Scratch) => Buffer | string;

const TALLY = t.struct({ value: t.rawText, count: t.long });

const AGGREGATES: Readonly<Record<string, Aggregate>> = {
  LongValueSum(values) {
    let sum = 0n;
    for (const value of values) sum += parseLong(textOf(value));
    return `${fitting(sum)}`;
  },
  LongValueMax: extreme(parseLong, (value, best) => value > best),
  LongValueMin: extreme(parseLong, (value, best) => value < best),
  // Strings compare by UTF-16 units, in Java as in JavaScript.
  StringValueMax: extreme(String, (value, best) => value > best),
  StringValueMin: extreme(String, (value, best) => value < best),
  DoubleValueSum(values) {
    const sum = new ExactSum().add(0);
    for (const value of values) sum.add(parseDouble(textOf(value)));
    return printed(t.double, sum.rounded());
  },
  UniqValueCount(values, scratch) {
    let distinct = 0;
    for (const _ of countsOf(values, scratch, (value) => ({ value, count: 1 }))) distinct++;
    return `${distinct}`;
  },
  ValueHistogram: histogram,
};

const BY_LOWER_CASE = new Map(Object.entries(AGGREGATES).map(([type, compute]) => [type.toLowerCase(), compute]));

export function aggregate(key: ByteRange, values: Values, ctx: Context<ByteRange, ByteRange>): void {
  const whole = Buffer.from(bytesOf(key));
  const colon = whole.indexOf(":");
  const compute = BY_LOWER_CASE.get(whole.toString("latin1", 0, Math.max(colon, 0)).toLowerCase());
  if (!compute) {
    const types = Object.keys(AGGREGATES).join(", ");
    throw new ValueError(`-reducer aggregate needs keys such as LongValueSum:name. The types are ${types}`);
  }
  ctx.emit(fieldOf(whole.subarray(colon + 1)), fieldOf(compute(values, ctx)));
}

function textOf({ bytes, start, end }: ByteRange): string {
  return bytes.toString("utf8", start, end);
}

function fitting(value: bigint): bigint {
  if (BigInt.asIntN(64, value) === value) return value;
  throw new ValueError(`${value} does not fit 64 bits; DoubleValueSum would hold it`);
}

function parseLong(text: string): bigint {
  if (/^[+-]?\d+$/.test(text)) return fitting(BigInt(text));
  throw new ValueError(`${preview(text)} is not an integer`);
}

function parseDouble(text: string): number {
  const match = /^[+-]?(?:NaN|Infinity|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)(?=[dDfF]?$)/.exec(text.trim());
  if (match) return Number(match[0]);
  throw new ValueError(`${preview(text)} is not a number`);
}

/** A string goes out in the bytes that it came in. */
function extreme<T>(parse: (text: string) => T, beats: (value: T, best: T) => boolean): Aggregate {
  return (values) => {
    let best: { parsed: T; value: ByteRange } | undefined;
    for (const value of values) {
      const parsed = parse(textOf(value));
      if (!best || beats(parsed, best.parsed)) best = { parsed, value: field.copy(value) };
    }
    return typeof best!.parsed === "string" ? bytesOf(best!.value) : `${best!.parsed}`;
  };
}

type Tally = { value: Uint8Array; count: number };

/** The total count of each distinct value. */
function* countsOf(values: Values, scratch: Scratch, tallyOf: (value: Buffer) => Tally): Iterable<number> {
  const tallies = scratch.sortedSpool(TALLY);
  for (const value of values) tallies.add(tallyOf(bytesOf(value)));
  let open: Tally | undefined;
  for (const { value, count } of tallies) {
    const same = open !== undefined && Buffer.compare(open.value, value) === 0;
    if (open && !same) yield open.count;
    open = { value, count: same ? open!.count + count : count };
  }
  yield open!.count;
}

/** A value may end in a tab and a count. Gives the number of values, and of their counts five statistics. */
function histogram(values: Values, scratch: Scratch): string {
  const tallyOf = (value: Buffer): Tally => {
    const tab = value.lastIndexOf("\t");
    if (tab < 0) return { value, count: 1 };
    return { value: value.subarray(0, tab), count: Number(parseLong(value.toString("utf8", tab + 1))) };
  };
  const counts = scratch.sortedSpool(t.long);
  let total = 0;
  for (const count of countsOf(values, scratch, tallyOf)) {
    counts.add(count);
    total += count;
  }
  const { size } = counts;
  const mean = total / size;
  const ranks = [0, Math.floor(size / 2), size - 1];
  const ranked: number[] = [];
  let squares = 0;
  let rank = 0;
  for (const count of counts) {
    while (ranks[ranked.length] === rank) ranked.push(count);
    squares += (count - mean) * (count - mean);
    rank++;
  }
  return [size, ...ranked, printed(t.double, mean), printed(t.double, Math.sqrt(squares / size))].join("\t");
}
