// Keys and values as text for people: what text output would write, but always on one line.
import { isUtf8 } from "node:buffer";
import { inspect } from "node:util";
import { escapeControlChars, UsageError } from "../errors.ts";
import type { ByteRange } from "../job/input-format.ts";
import type { OutputTypes } from "../job/output-format.ts";
import { ByteWriter } from "../types/byte-writer.ts";
import type { Type } from "../types/type.ts";

/** Bytes that are not UTF-8 are spelt out, so that two such keys do not look the same. */
function spelt(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return Buffer.from(bytes).toString();
  return Array.from(bytes, (byte) => (byte < 0x80 ? String.fromCharCode(byte) : `\\x${byte.toString(16)}`)).join("");
}

export function shown(type: Type<unknown>, value: unknown): string {
  let result = "";
  try {
    type.print(value, {
      text(text) {
        result += text;
      },
      raw(bytes) {
        result += spelt(bytes);
      },
    });
  } catch (error) {
    // A Writable has no toString. A run needs one only for text output.
    if (error instanceof UsageError) return wireBytes(type, value);
    throw error;
  }
  return escapeControlChars(result);
}

function wireBytes(type: Type<unknown>, value: unknown): string {
  const out = new ByteWriter();
  type.write(value, out);
  return `0x${Buffer.from(out.contents()).toString("hex")}`;
}

const IN_FULL = { breakLength: Infinity, compact: true, depth: null, maxArrayLength: null, maxStringLength: null };

/** A record from a format that does not say what its types are. */
export function shownUntyped(value: unknown): string {
  const { bytes, start, end } = (value ?? {}) as Partial<ByteRange>;
  if (Buffer.isBuffer(bytes) && start !== undefined) return escapeControlChars(spelt(bytes.subarray(start, end)));
  if (value instanceof Uint8Array) return escapeControlChars(spelt(value));
  return escapeControlChars(typeof value === "string" ? value : value === undefined ? "" : inspect(value, IN_FULL));
}

/** A value among others, between commas. One that holds tabs or commas of its own is put in brackets. */
export function shownInList(type: Type<unknown>, value: unknown): string {
  const text = value === null ? "null" : shown(type, value);
  return /[\t,]/.test(text) ? `(${text.replaceAll("\t", " ")})` : text;
}

/** As in text output, a `t.null` side is left out with its tab. */
export function pairLine(types: OutputTypes<unknown, unknown>, key: string, value: string): string {
  if (types.key.shape.kind === "null") return value;
  return types.value.shape.kind === "null" ? key : `${key}\t${value}`;
}
