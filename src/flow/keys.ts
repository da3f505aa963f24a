// What the compiler knows of records and keys.
import { preview, ValueError } from "../errors.ts";
import type { Decimal } from "../types/decimal.ts";
import { Descending } from "../types/dynamic-keys.ts";
import { type Call, demand } from "./operation.ts";
import type { KeyOf } from "./shuffles.ts";

/** Anything but undefined. The empty tuple makes the compiler keep the shape of `[word, count]`. */
// biome-ignore lint/complexity/noBannedTypes: {} is any value but null and undefined
export type FlowRecord = [] | {} | null;

/** Null, a boolean, a number, a bigint, a Decimal, a Date, a string, bytes, or an array or a plain object of those. */
export type Key = FlowRecord;

type Numeric = number | bigint | Decimal;

/** The keys that can equal one of `K`. */
export type Matching<K> = K extends Numeric
  ? Numeric | null
  : K extends string
    ? string | null
    : K extends Date
      ? Date | null
      : K extends boolean
        ? boolean | null
        : K extends null
          ? null
          : K extends Uint8Array
            ? Uint8Array | null
            : { readonly [Part in keyof K]: Matching<K[Part]> } | null;

/** The properties of a record that hold a `K`. */
export type NameOf<T, K> = [T] extends [readonly unknown[]]
  ? never
  : string & keyof { [Name in keyof T as T[Name] extends K ? Name : never]: never };

/** Gives a record's key or value: a function of the record, or the name of one of its properties. */
export type Selector<T, K = Key> = ((record: T) => K) | NameOf<T, K>;

export type Selected<T, S> = S extends (record: never) => infer K ? K : T[S & keyof T];

export function selecting(operation: Call, selector: unknown): KeyOf {
  if (typeof selector === "function") return selector as KeyOf;
  demand(operation, typeof selector === "string", "a function or the name of a property", selector);
  const name = selector as string;
  return (record) => {
    const value = (record as Record<string, unknown> | null)?.[name];
    if (value === undefined) throw new ValueError(`the record has no property ${preview(name)}`);
    return value;
  };
}

/** Makes a part of a sort key go from the greatest down, as in `[row.city, desc(row.price)]`. */
export function desc(key: Key): Descending {
  return new Descending(key);
}

export type Direction = "asc" | "desc";

export function directed(operation: Call, key: unknown, direction: Direction): KeyOf {
  const keyOf = selecting(operation, key);
  demand(operation, direction === "asc" || direction === "desc", '"asc" or "desc"', direction);
  return direction === "asc" ? keyOf : (record) => new Descending(keyOf(record));
}
