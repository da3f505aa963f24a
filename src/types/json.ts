// Any JSON value.
//
// Wire:  its JSON text, as Text. Properties keep their order.
// Key:   a tag, then the key bytes of a double, of a text, or of the items and 00. An object's items are its names and
//        values, sorted by name, so the order of properties makes no difference.
import { preview, ValueError } from "../errors.ts";
import type { ByteReader } from "./byte-reader.ts";
import { ByteWriter } from "./byte-writer.ts";
import { compareBytes, hashBytes } from "./bytes.ts";
import { double } from "./floats.ts";
import { text } from "./strings.ts";
import type { Type } from "./type.ts";
import { compareUtf8 } from "./utf8.ts";

export type Json = null | boolean | number | string | Json[] | { [name: string]: Json | undefined };

const MAX_DEPTH = 500;

/** In sort order. */
const TAG = { end: 0, null: 1, false: 2, true: 3, number: 4, string: 5, array: 6, object: 7 } as const;

function whyNot(value: unknown): string | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean") return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : "it is not finite; t.double would fit";
  if (typeof value === "bigint") return "it is a bigint; t.bigint or a string would fit";
  if (typeof value !== "object") return `JSON has no ${typeof value}`;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === Array.prototype || prototype === null) return undefined;
  if (value instanceof Date) return "it would come back as a string; t.date or toISOString() would fit";
  return "it is neither a plain object nor an array, and would lose its class";
}

/** Throws unless JSON can carry the value unchanged. Returns whether it holds a -0, which JSON.stringify makes 0. */
function check(value: unknown, parents: object[] = [], path: (string | number)[] = []): boolean {
  const reason = whyNot(value);
  if (reason) {
    const place = path.length > 0 ? ` at ${preview(path.join("."))}` : "";
    throw new ValueError(`${preview(value)}${place} does not fit t.json: ${reason}`);
  }
  if (typeof value !== "object" || value === null) return Object.is(value, -0);
  if (parents.includes(value)) throw new ValueError("a value that contains itself does not fit t.json");
  if (parents.length === MAX_DEPTH) throw new ValueError(`t.json takes at most ${MAX_DEPTH} levels of nesting`);
  const isArray = Array.isArray(value);
  let negativeZero = false;
  parents.push(value);
  for (const name of isArray ? value.keys() : Object.keys(value)) {
    const item = (value as Record<string, unknown>)[name];
    // A property that is undefined reads the same when it is left out.
    if (item === undefined && !isArray) continue;
    path.push(name);
    if (check(item, parents, path)) negativeZero = true;
    path.pop();
  }
  parents.pop();
  return negativeZero;
}

function properties(value: { [name: string]: Json | undefined }): [string, Json][] {
  return Object.entries(value).filter((entry): entry is [string, Json] => entry[1] !== undefined);
}

function withNegativeZeros(value: Json): string {
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(withNegativeZeros)}]`;
  return `{${properties(value).map(([name, item]) => `${JSON.stringify(name)}:${withNegativeZeros(item)}`)}}`;
}

function stringify(value: Json): string {
  return check(value) ? withNegativeZeros(value) : JSON.stringify(value);
}

function parse(source: string): Json {
  try {
    return JSON.parse(source);
  } catch {
    throw new ValueError(`${preview(source)} is not JSON`);
  }
}

function writeKey(value: Json, out: ByteWriter): void {
  if (value === null || typeof value === "boolean") {
    out.byte(TAG[`${value}`]);
  } else if (typeof value === "number") {
    out.byte(TAG.number);
    double.writeKey(value, out);
  } else if (typeof value === "string") {
    out.byte(TAG.string);
    text.writeKey(value, out);
  } else if (Array.isArray(value)) {
    out.byte(TAG.array);
    for (const item of value) writeKey(item, out);
    out.byte(TAG.end);
  } else {
    out.byte(TAG.object);
    for (const [name, item] of properties(value).sort(([a], [b]) => compareUtf8(a, b))) {
      writeKey(name, out);
      writeKey(item, out);
    }
    out.byte(TAG.end);
  }
}

function readKey(input: ByteReader, tag = input.byte()): Json {
  if (tag === TAG.number) return double.readKey(input);
  if (tag === TAG.string) return text.readKey(input);
  if (tag < TAG.number) return tag === TAG.null ? null : tag === TAG.true;
  const items: Json[] = [];
  for (let next = input.byte(); next !== TAG.end; next = input.byte()) {
    items.push(tag === TAG.array ? readKey(input, next) : [text.readKey(input), readKey(input)]);
  }
  // Unlike an assignment, this makes "__proto__" an ordinary property.
  return tag === TAG.array ? items : Object.fromEntries(items as [string, Json][]);
}

const scratch = new ByteWriter();

const JSON_TYPE: Type<Json> = {
  name: "t.json()",
  shape: { kind: "json" },
  byteOrdered: true,
  copy: (value) => parse(stringify(value)),
  write: (value, out) => text.write(stringify(value), out),
  read: (input) => parse(text.read(input)),
  writeKey(value, out) {
    check(value);
    writeKey(value, out);
  },
  readKey: (input) => readKey(input),
  compare(a, b) {
    scratch.length = 0;
    writeKey(a, scratch);
    const middle = scratch.length;
    writeKey(b, scratch);
    return compareBytes(scratch.view, 0, middle, scratch.view, middle, scratch.length);
  },
  hash(value) {
    scratch.length = 0;
    writeKey(value, scratch);
    return hashBytes(scratch.view, 0, scratch.length);
  },
  print: (value, printer) => printer.text(stringify(value)),
};

/** Plain objects, arrays, strings, finite numbers, booleans and null. `T` is for the compiler, and is not checked. */
export function json<T = Json>(): Type<T> {
  return JSON_TYPE as Type<unknown> as Type<T>;
}
