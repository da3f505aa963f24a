// Types built around one other type.
import { UsageError, ValueError } from "../errors.ts";
import type { ByteReader } from "./byte-reader.ts";
import type { ByteWriter } from "./byte-writer.ts";
import { isType, misfit, type Printer, type Type } from "./type.ts";

export interface ListOptions {
  /** Printed between the items. A comma by default. */
  readonly separator?: string;
}

function nameAround(wrapper: string, item: Type<unknown>): string {
  if (!isType(item)) throw new UsageError(`t.${wrapper} needs a type, as in t.${wrapper}(t.text)`);
  return `t.${wrapper}(${item.name})`;
}

/** Items that take no bytes cannot be checked against the record's length, so their count has a limit of its own. */
const MAX_EMPTY_ITEMS = 2 ** 20;

/**
 * Wire: an int32 count and the items, as ArrayWritable has them.
 * Key:  01 before each item and 00 after the last, so a shorter list comes first.
 */
export function list<T>(item: Type<T>, { separator = "," }: ListOptions = {}): Type<T[]> {
  const name = nameAround("list", item);
  const check = (value: T[]): T[] => {
    if (!Array.isArray(value)) throw misfit(value, name, "it is not an array");
    return value;
  };
  return {
    name,
    shape: { kind: "list", item },
    byteOrdered: item.byteOrdered,
    copy: (value) => Array.from(check(value), (each) => item.copy(each)),
    write(value, out) {
      out.int32(check(value).length);
      for (const each of value) item.write(each, out);
    },
    read(input) {
      const count = input.int32();
      if (count < 0 || count > Math.max(input.end - input.position, MAX_EMPTY_ITEMS)) {
        throw new ValueError(`a list claims ${count} items, which its record cannot hold`);
      }
      const items: T[] = [];
      while (items.length < count) items.push(item.read(input));
      return items;
    },
    writeKey(value, out) {
      for (const each of check(value)) {
        out.byte(1);
        item.writeKey(each, out);
      }
      out.byte(0);
    },
    readKey(input) {
      const items: T[] = [];
      while (input.byte() !== 0) items.push(item.readKey(input));
      return items;
    },
    compare(a, b) {
      for (let i = 0; i < a.length && i < b.length; i++) {
        const order = item.compare(a[i]!, b[i]!);
        if (order !== 0) return order;
      }
      return a.length - b.length;
    },
    hash: (value) => value.reduce((hash, each) => (Math.imul(hash, 31) + item.hash(each)) | 0, 1),
    print: (value, printer) => printItems(item, check(value), separator, printer),
  };
}

function printItems<T>(item: Type<T>, items: Iterable<T>, separator: string, printer: Printer): void {
  let first = true;
  for (const each of items) {
    if (!first) printer.text(separator);
    first = false;
    item.print(each, printer);
  }
}

/** A list given as any iterable. Text output writes its items as they come; everything else gathers them first. */
export function iterable<T>(item: Type<T>, { separator = "," }: ListOptions = {}): Type<Iterable<T>> {
  const name = nameAround("iterable", item);
  const array = list(item);
  const check = (value: Iterable<T>): Iterable<T> => {
    if (typeof value === "object" && typeof value?.[Symbol.iterator] === "function") return value;
    throw misfit(value, name, "it is not an iterable object");
  };
  const gather = (value: Iterable<T>): T[] => Array.from(check(value), (each) => item.copy(each));
  return {
    ...array,
    name,
    copy: gather,
    write: (value, out) => array.write(gather(value), out),
    writeKey: (value, out) => array.writeKey(gather(value), out),
    compare: (a, b) => array.compare([...a], [...b]),
    hash: (value) => array.hash([...value]),
    print: (value, printer) => printItems(item, check(value), separator, printer),
  };
}

/** 00 for a missing value, which sorts first and prints as nothing; otherwise 01 and the value. */
export function optional<T>(item: Type<T>): Type<T | null> {
  const isPresent = (value: T | null): value is T => value !== null && value !== undefined;
  const mark = (value: T | null, out: ByteWriter): value is T => {
    out.byte(isPresent(value) ? 1 : 0);
    return isPresent(value);
  };
  return {
    name: nameAround("optional", item),
    shape: { kind: "optional", item },
    byteOrdered: item.byteOrdered,
    copy: (value) => (isPresent(value) ? item.copy(value) : null),
    write(value, out) {
      if (mark(value, out)) item.write(value, out);
    },
    read: (input) => (input.byte() === 0 ? null : item.read(input)),
    writeKey(value, out) {
      if (mark(value, out)) item.writeKey(value, out);
    },
    readKey: (input) => (input.byte() === 0 ? null : item.readKey(input)),
    compare: (a, b) =>
      isPresent(a) && isPresent(b) ? item.compare(a, b) : Number(isPresent(a)) - Number(isPresent(b)),
    hash: (value) => (isPresent(value) ? item.hash(value) : 0),
    print(value, printer) {
      if (isPresent(value)) item.print(value, printer);
    },
  };
}

function invert(bytes: Buffer, start: number, end: number): void {
  for (let i = start; i < end; i++) bytes[i]! ^= 0xff;
}

const FIRST_WINDOW_BYTES = 512;

/**
 * Only the item knows where it ends, so a window of the key is turned over for it, and back again. The window grows
 * until the item fits: turning over the whole rest of the key would take quadratic time in a list.
 */
function readInverted<T>(item: Type<T>, input: ByteReader): T {
  const { bytes, position, end } = input;
  for (let size = FIRST_WINDOW_BYTES; ; size *= 8) {
    const windowEnd = Math.min(position + size, end);
    invert(bytes, position, windowEnd);
    input.position = position;
    input.end = windowEnd;
    try {
      return item.readKey(input);
    } catch (error) {
      if (windowEnd === end) throw error;
    } finally {
      invert(bytes, position, windowEnd);
      input.end = end;
    }
  }
}

/** The same values in the opposite order: every bit of the key bytes is inverted. */
export function desc<T>(item: Type<T>): Type<T> {
  return {
    ...item,
    name: nameAround("desc", item),
    shape: { kind: "desc", item },
    byteString: undefined,
    writeKey(value, out) {
      const start = out.length;
      item.writeKey(value, out);
      invert(out.bytes, start, out.length);
    },
    readKey: (input) => readInverted(item, input),
    compare: (a, b) => item.compare(b, a),
  };
}
