import { ValueError } from "../errors.ts";
import { viewOf } from "./bytes.ts";

/** Reads what a ByteWriter or Java wrote, and refuses to pass `end`. */
export class ByteReader {
  bytes: Buffer;
  view: DataView;
  position = 0;
  end: number;

  constructor(bytes: Buffer = Buffer.alloc(0)) {
    this.bytes = bytes;
    this.view = viewOf(bytes);
    this.end = bytes.length;
  }

  /** Points the reader at a range of `source`. */
  over(source: { readonly bytes: Buffer; readonly view: DataView }, start: number, end: number): this {
    if (source.bytes !== this.bytes) {
      this.bytes = source.bytes;
      this.view = source.view;
    }
    this.position = start;
    this.end = end;
    return this;
  }

  /** Steps over `count` bytes and returns where they start. */
  skip(count: number): number {
    const at = this.position;
    if (count < 0 || at + count > this.end) throw new ValueError("the record ends in the middle of a value");
    this.position = at + count;
    return at;
  }

  /** From 0 to 255. */
  byte(): number {
    return this.bytes[this.skip(1)]!;
  }

  int32(): number {
    return this.view.getInt32(this.skip(4));
  }

  int64(): number {
    const at = this.skip(8);
    const value = this.view.getInt32(at) * 2 ** 32 + this.view.getUint32(at + 4);
    if (!Number.isSafeInteger(value)) throw tooLong(this.view.getBigInt64(at));
    return value;
  }

  bigInt64(): bigint {
    return this.view.getBigInt64(this.skip(8));
  }

  float32(): number {
    return this.view.getFloat32(this.skip(4));
  }

  float64(): number {
    return this.view.getFloat64(this.skip(8));
  }

  /** See ByteWriter.vlong for the layout. */
  vlong(): number {
    const first = this.view.getInt8(this.skip(1));
    if (first >= -112) return first;
    if (first < -116) return this.#wideVlong(first);
    const start = this.skip(-112 - first);
    if (start + 4 <= this.bytes.length) return this.view.getUint32(start) >>> (8 * (116 + first));
    let value = 0;
    for (let i = start; i < this.position; i++) value = (value << 8) | this.bytes[i]!;
    return value >>> 0;
  }

  #wideVlong(first: number): number {
    const negative = first < -120;
    const start = this.skip((negative ? -120 : -112) - first);
    let magnitude = 0;
    for (let i = start; i < this.position; i++) magnitude = magnitude * 256 + this.bytes[i]!;
    const value = negative ? -1 - magnitude : magnitude;
    if (Number.isSafeInteger(value)) return value;
    const exact = BigInt(`0x${this.bytes.toString("hex", start, this.position)}`);
    throw tooLong(negative ? -1n - exact : exact);
  }
}

function tooLong(value: bigint): ValueError {
  return new ValueError(`${value} is too large for a number to hold exactly; t.bigint would fit`);
}
