// Keys that say themselves what they are, in bytes whose order is the order of the keys.
//
//   key    = the kind, and then nothing for null and booleans, or
//   number   the key of a Decimal, for a bigint and a Decimal too; NaN comes last
//   date     the key of t.date
//   string   each byte of its UTF-8 plus one, and 00
//   bytes    the key of t.bytes
//   array    the key of each item, and 00
//   object   each name as a string and its value as a key, in the order of the names, and 00
//
// A key that is to descend has every bit inverted. So equal keys have the same bytes, which do not tell 1 from 1n or
// keep the order of properties.

import { ValueError } from "../errors.ts";
import type { ByteReader } from "./byte-reader.ts";
import { ByteWriter } from "./byte-writer.ts";
import { compareBytes, hashBytes } from "./bytes.ts";
import { Decimal } from "./decimal.ts";
import { bareDecimal } from "./decimals.ts";
import { anyValue, copyValue } from "./dynamic.ts";
import { date } from "./integers.ts";
import { ANY_KEY, ARRAY, BYTES, DATE, DECIMAL, FALSE, kindOf, NULL, NUMBER, OBJECT, STRING, TRUE } from "./kinds.ts";
import { Layout, type Properties } from "./layouts.ts";
import { bytes } from "./strings.ts";
import type { Type } from "./type.ts";
import { desc as descendingType } from "./wrappers.ts";

const END = 0;

/** A key, or a part of one, that sorts from the greatest down. */
export class Descending {
  readonly #key: unknown;

  constructor(key: unknown) {
    this.#key = key;
  }

  get key(): unknown {
    return this.#key;
  }
}

/** Returns whether `readKey` will give back just this key, and not one that only equals it. */
export function writeKey(key: unknown, out: ByteWriter, depth = 0): boolean {
  if (typeof key === "string") return writeString(key, out);
  if (typeof key === "number") return writeNumber(key, out);
  if (key === undefined) throw new ValueError("a key is undefined. Check the name of the field, or give null for it");
  if (key instanceof Descending) {
    descending.writeKey(key.key, out);
    return true;
  }
  const kind = kindOf(key, depth);
  if (kind > NUMBER && kind <= DECIMAL) return writeExactNumber(key as bigint | Decimal, out);
  out.byte(kind);
  if (kind === ARRAY) return writeArray(key as unknown[], out, depth + 1);
  if (kind === OBJECT) return writeObject(key as Properties, out, depth + 1);
  if (kind === DATE) date.writeKey(key as Date, out);
  if (kind === BYTES) bytes.writeKey(key as Uint8Array, out);
  return true;
}

function writeString(key: string, out: ByteWriter): boolean {
  const start = out.extend(key.length + 2) + 1;
  const { bytes } = out;
  let units = 0;
  for (let i = 0; i < key.length; i++) {
    const unit = key.charCodeAt(i);
    units |= unit;
    bytes[start + i] = unit + 1;
  }
  bytes[start - 1] = STRING;
  bytes[start + key.length] = END;
  if (units >= 0x80) rewriteAsUtf8(key, out, start);
  return true;
}

function rewriteAsUtf8(key: string, out: ByteWriter, start: number): void {
  out.length = start;
  out.utf8(key);
  for (let i = start; i < out.length; i++) out.bytes[i]!++;
  out.byte(END);
}

function writeNumber(key: number, out: ByteWriter): boolean {
  // Up here a double prints as another integer than it is.
  if (Math.abs(key) > Number.MAX_SAFE_INTEGER && Number.isFinite(key)) return writeExactNumber(BigInt(key), out);
  out.byte(NUMBER);
  bareDecimal.writeKey(key, out);
  // Above every Decimal that is too large for a double.
  if (key === Infinity) out.bytes[out.length - 1] = 0xff;
  return key !== 0 || 1 / key > 0;
}

function writeExactNumber(key: bigint | Decimal, out: ByteWriter): false {
  out.byte(NUMBER);
  bareDecimal.writeKey((key instanceof Decimal ? key : new Decimal(key)).value, out);
  return false;
}

function writeArray(items: readonly unknown[], out: ByteWriter, depth: number): boolean {
  let isWhole = true;
  for (let i = 0; i < items.length; i++) isWhole = writeKey(items[i], out, depth) && isWhole;
  out.byte(END);
  return isWhole;
}

function writeObject(object: Properties, out: ByteWriter, depth: number): false {
  for (const name in object) if (object[name] === undefined) writeKey(undefined, out);
  for (const name of Layout.of(object).sortedNames) {
    writeString(name, out);
    writeKey(object[name], out, depth);
  }
  out.byte(END);
  return false;
}

const scratch = new ByteWriter();

export function readKey(input: ByteReader): unknown {
  if (input.bytes[input.position]! > OBJECT) return new Descending(descending.readKey(input));
  const kind = input.byte();
  if (kind === STRING) return readString(input);
  if (kind === NUMBER) return readNumber(input);
  if (kind === DATE) return date.readKey(input);
  if (kind === BYTES) return bytes.readKey(input);
  if (kind === NULL) return null;
  if (kind === FALSE || kind === TRUE) return kind === TRUE;
  const items: unknown[] = [];
  while (input.bytes[input.position] !== END)
    items.push(kind === ARRAY ? readKey(input) : [readKey(input), readKey(input)]);
  input.skip(1);
  return kind === ARRAY ? items : Object.fromEntries(items as [string, unknown][]);
}

function readString(input: ByteReader): string {
  const { bytes, position, end } = input;
  let length = 0;
  while (position + length < end && bytes[position + length] !== END) length++;
  input.skip(length + 1);
  scratch.length = 0;
  scratch.reserve(length);
  const text = scratch.bytes;
  for (let i = 0; i < length; i++) text[i] = bytes[position + i]! - 1;
  return text.toString("utf8", 0, length);
}

function readNumber(input: ByteReader): number | Decimal {
  if (input.bytes[input.position + 8] === 0xff) {
    input.skip(9);
    return Infinity;
  }
  const value = bareDecimal.readKey(input);
  return typeof value === "number" ? value : new Decimal(value);
}

function copyKey(key: unknown): unknown {
  if (key instanceof Descending) return new Descending(copyKey(key.key));
  if (Array.isArray(key)) return Array.from(key, copyKey);
  // A copy would leave out an undefined property, which is an error in a key.
  scratch.length = 0;
  if (typeof key !== "string") writeKey(key, scratch);
  return copyValue(key);
}

function withoutDirections(key: unknown): unknown {
  if (key instanceof Descending) return withoutDirections(key.key);
  return Array.isArray(key) ? key.map(withoutDirections) : key;
}

/** Completes a type of keys from its bytes. Its values are those of `anyValue`. */
export function keyType<K>(own: Pick<Type<K>, "name" | "writeKey" | "readKey">): Type<K> {
  const out = new ByteWriter();
  const encode = (key: K): number => {
    own.writeKey(key, out);
    return out.length;
  };
  return {
    ...(anyValue as Type<K>),
    ...own,
    copy: (key) => copyKey(key) as K,
    compare(a, b) {
      out.length = 0;
      const [middle, end] = [encode(a), encode(b)];
      return compareBytes(out.view, 0, middle, out.view, middle, end);
    },
    hash(key) {
      out.length = 0;
      const end = encode(key);
      return hashBytes(out.view, 0, end);
    },
    print: (key, printer) => anyValue.print(withoutDirections(key), printer),
  };
}

export const anyKey: Type<unknown> = keyType({
  name: ANY_KEY,
  writeKey: (key, out) => void writeKey(key, out),
  readKey,
});

const descending = descendingType(anyKey);
