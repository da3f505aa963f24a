// The operations that bring records together by a key, other than joins.
import type { Aggregator } from "../job/aggregators/aggregator.ts";
import { ByteWriter } from "../types/byte-writer.ts";
import { nothing } from "../types/constants.ts";
import { anyValue, readValue, writeValue } from "../types/dynamic.ts";
import { anyKey, Descending, keyType, readKey, writeKey } from "../types/dynamic-keys.ts";
import { int } from "../types/integers.ts";
import type { Type } from "../types/type.ts";
import { checkHeld } from "./held.ts";
import type { Shuffle } from "./nodes.ts";
import type { Call } from "./operation.ts";
import { pushAll } from "./transforms.ts";

export type KeyOf = (record: unknown) => unknown;

export interface Grouping {
  readonly keyOf: KeyOf;
  readonly toValue: KeyOf;
  /** Orders the values of a group. */
  readonly orderOf?: KeyOf | undefined;
}

type Values = Iterable<unknown>;

const passAll: Shuffle["reducer"] = (next) => (_key, records: Values) => {
  for (const record of records) next(record);
};

/** Records that tie keep their order. */
export function sorting(operation: Call, keyOf: KeyOf): Shuffle {
  return {
    operation,
    key: anyKey,
    value: anyValue,
    emitter: (emit) => (record) => emit(keyOf(record), record),
    reducer: passAll,
  };
}

export function distinguishing(operation: Call, keyOf: KeyOf): Shuffle {
  return {
    ...sorting(operation, keyOf),
    reducer:
      (next) =>
      (_key, [first]: Values) =>
        next(first),
  };
}

function firstOfAll(count: number): Shuffle["reducer"] {
  return (next) => {
    let left = count;
    return (_key, records: Values) => {
      for (const record of left > 0 ? records : []) {
        next(record);
        if (--left === 0) return;
      }
    };
  };
}

const oneKey = { key: nothing, value: anyValue, single: true } as const;
const withoutKey: Shuffle["emitter"] = (emit) => (record) => emit(null, record);

export function taking(operation: Call, count: number): Shuffle {
  return { operation, ...oneKey, emitter: withoutKey, reducer: firstOfAll(count) };
}

/** A task holds the keys of up to twice this many leaders. For more, it sends every record. */
const MAX_PLACES_HELD = 10_000;

export function ranking(operation: Call, count: number, keyOf: KeyOf): Shuffle {
  const emitter: Shuffle["emitter"] = (emit) => {
    const out = new ByteWriter();
    // In Latin-1, keys sort as their bytes do.
    const leaders: string[] = [];
    let bar: string | undefined;
    return (record) => {
      const key = new Descending(keyOf(record));
      out.length = 0;
      writeKey(key, out);
      const rank = out.bytes.toString("latin1", 0, out.length);
      if (bar !== undefined && rank >= bar) return;
      emit(key, record);
      if (count > MAX_PLACES_HELD || leaders.push(rank) < 2 * count) return;
      leaders.sort().splice(count);
      bar = leaders.at(-1) ?? "";
    };
  };
  return { operation, key: anyKey, value: anyValue, single: true, emitter, reducer: firstOfAll(count) };
}

/** Shares a dataset that has had no shuffle among reducers, in its own order. */
export function keepingOrder(operation: Call): Shuffle {
  return {
    operation,
    key: int,
    value: anyValue,
    emitter:
      (emit, _parent, { task }) =>
      (record) =>
        emit(task.identity.index, record),
    reducer: passAll,
  };
}

export function gathering(operation: Call): Shuffle {
  const reducer: Shuffle["reducer"] = (next, scope) => {
    const all: unknown[] = [];
    scope.endings.unshift(() => next(all));
    return (_key, records: Values) => {
      const out = new ByteWriter();
      let bytes = 0;
      for (const record of records) {
        out.length = 0;
        writeValue(record, out);
        bytes += out.length;
        checkHeld(all.push(record), bytes, "Aggregate it, or take its top records, before toArray");
      }
    };
  };
  return { operation, ...oneKey, emitter: withoutKey, reducer };
}

/** A key, and then its value if the key alone would not give that back. All that equal it follow in one group. */
const spelledKey: Type<unknown> = keyType({
  name: anyKey.name,
  writeKey(key, out) {
    if (!writeKey(key, out)) writeValue(key, out);
  },
  readKey(input) {
    const key = readKey(input);
    return input.position < input.end ? readValue(input) : key;
  },
});

/** Without `toValue`, the aggregator only counts. */
export function aggregating(operation: Call, aggregator: Aggregator<unknown>, keyOf: KeyOf, toValue?: KeyOf): Shuffle {
  return {
    operation,
    key: spelledKey,
    group: anyKey,
    givesPairs: true,
    value: toValue ? anyValue : nothing,
    aggregator,
    emitter: (emit) =>
      toValue ? (record) => emit(keyOf(record), toValue(record) ?? null) : (record) => emit(keyOf(record), null),
    reducer: (next) => (key, result) => next([key, result]),
  };
}

/** Gives one record, even for none. */
export function totalling(operation: Call, aggregator: Aggregator<unknown>, needsValues: boolean): Shuffle {
  const value = needsValues ? anyValue : nothing;
  const reducer: Shuffle["reducer"] = (next, scope) => {
    let isEmpty = true;
    scope.endings.unshift(() => {
      const fold = aggregator.foldOf(value);
      if (isEmpty) next(fold.finish(fold.start(undefined)));
    });
    return (_key, result) => {
      isEmpty = false;
      next(result);
    };
  };
  return {
    operation,
    ...oneKey,
    value,
    aggregator,
    emitter: (emit) => (record) => emit(null, needsValues ? (record ?? null) : null),
    reducer,
  };
}

type Pair = readonly [group: unknown, order?: unknown];

const orderedPair = keyType<Pair>({
  name: anyKey.name,
  writeKey([group, order], out) {
    writeKey(group, out);
    writeKey(order, out);
  },
  readKey: (input) => [readKey(input), readKey(input)],
});
const groupOfPair = keyType<Pair>({
  name: anyKey.name,
  writeKey: ([group], out) => void writeKey(group, out),
  readKey: (input) => [readKey(input)],
});

/** Each value goes in a list, with its key if the key's bytes would not give that back. So 1 and 1n keep their order. */
export function grouping(
  operation: Call,
  { keyOf, toValue, orderOf }: Grouping,
  callback: (key: unknown, values: Values) => unknown,
): Shuffle {
  const emitter: Shuffle["emitter"] = (emit) => {
    const out = new ByteWriter();
    return (record) => {
      const [key, value] = [keyOf(record), toValue(record)];
      out.length = 0;
      const isWhole = typeof key === "string" || writeKey(key, out);
      emit(orderOf ? [key, orderOf(value)] : key, isWhole ? [value] : [value, key]);
    };
  };
  const reducer: Shuffle["reducer"] = (next) => (key, lists: Iterable<unknown[]>) => {
    const values = new GroupValues(lists[Symbol.iterator]());
    pushAll(callback(values.key ?? (orderOf ? (key as Pair)[0] : key), values), next);
  };
  const keys = orderOf ? { key: orderedPair as Type<unknown>, group: groupOfPair as Type<unknown> } : { key: anyKey };
  return { operation, ...keys, value: anyValue, emitter, reducer };
}

class GroupValues implements IterableIterator<unknown> {
  /** As the first value spells it, if that is needed. */
  readonly key: unknown;
  readonly #lists: Iterator<unknown[]> & Partial<Iterable<unknown>>;
  #first: unknown[] | undefined;
  #isTaken = false;

  constructor(lists: Iterator<unknown[]>) {
    this.#lists = lists;
    this.#first = lists.next().value;
    this.key = this.#first![1];
  }

  [Symbol.iterator](): this {
    // The engine's own iterator refuses a second reading.
    if (this.#isTaken) this.#lists[Symbol.iterator]!();
    this.#isTaken = true;
    return this;
  }

  next(): IteratorResult<unknown> {
    const list = this.#first ?? this.#lists.next().value;
    this.#first = undefined;
    return { done: list === undefined, value: list?.[0] } as IteratorResult<unknown>;
  }
}
