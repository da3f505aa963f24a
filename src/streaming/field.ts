// Keys and values as ranges of the buffers that they came in. `t.rawText` would allocate an array for each.
import type { ByteRange } from "../job/input-format.ts";
import type { ByteWriter } from "../types/byte-writer.ts";
import { rawText } from "../types/strings.ts";
import type { Type } from "../types/type.ts";

/** From this length on, a native copy is the faster way. */
const NATIVE_BYTES = 64;

export function fieldOf(content: Buffer | string): ByteRange {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  return { bytes, start: 0, end: bytes.length };
}

export const EMPTY = fieldOf("");

export function bytesOf({ bytes, start, end }: ByteRange): Buffer {
  return bytes.subarray(start, end);
}

export function append({ bytes, start, end }: ByteRange, out: ByteWriter): void {
  let at = out.extend(end - start);
  const target = out.bytes;
  if (end - start >= NATIVE_BYTES) bytes.copy(target, at, start, end);
  else for (let i = start; i < end; i++) target[at++] = bytes[i]!;
}

/** Where `separator` next lies wholly before `end`, or else `end`. */
export function find(separator: Buffer, bytes: Buffer, start: number, end: number): number {
  const first = separator[0];
  for (let at = start, last = end - separator.length; at <= last; at++) {
    if (bytes[at] !== first) continue;
    let matched = 1;
    while (matched < separator.length && bytes[at + matched] === separator[matched]) matched++;
    if (matched === separator.length) return at;
  }
  return end;
}

/** Hadoop's Text, in any encoding. A field that was read is valid until the next one is. */
export const field: Type<ByteRange> = {
  name: rawText.name,
  shape: rawText.shape,
  javaClass: rawText.javaClass,
  byteOrdered: true,
  byteString: { encode: append, decode: (bytes, start, end) => ({ bytes, start, end }), check() {} },
  write(value, out) {
    out.vlong(value.end - value.start);
    append(value, out);
  },
  read(input) {
    const start = input.skip(input.vlong());
    return { bytes: input.bytes, start, end: input.position };
  },
  copy: (value) => fieldOf(Buffer.from(bytesOf(value))),
  writeKey: (value, out) => rawText.writeKey(bytesOf(value), out),
  readKey: (input) => fieldOf(Buffer.from(rawText.readKey(input))),
  compare: (a, b) => bytesOf(a).compare(bytesOf(b)),
  hash: (value) => rawText.hash(bytesOf(value)),
  print: (value, printer) => printer.raw(bytesOf(value)),
};
