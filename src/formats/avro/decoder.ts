// Avro's binary encoding. Integers are zigzag varints, and every length is one.
//
// avsc believes the count of an array, so a few damaged bytes can make it fill the heap.
import { FatalRecordError } from "../../errors.ts";

export const MAX_LONG_BYTES = 10;
/** Seven bytes hold 49 bits, which a number keeps exactly. */
const MAX_SHORT_SCALE = 128 ** 6;

export function damaged(cause: string): FatalRecordError {
  return new FatalRecordError(`the Avro file is damaged (${cause})`);
}

export class Decoder {
  position = 0;

  constructor(public bytes: Buffer = Buffer.alloc(0)) {}

  /** Returns where the bytes start. */
  skip(count: number): number {
    const start = this.position;
    if (count < 0 || start + count > this.bytes.length) throw damaged("a value runs past its block");
    this.position += count;
    return start;
  }

  byte(): number {
    return this.bytes[this.skip(1)]!;
  }

  take(count: number): Buffer {
    return this.bytes.subarray(this.skip(count), this.position);
  }

  /** A bigint only if it is large. */
  long(): number | bigint {
    let zigzag = 0;
    for (let scale = 1; scale <= MAX_SHORT_SCALE; scale *= 128) {
      const byte = this.byte();
      zigzag += (byte & 0x7f) * scale;
      if (byte < 0x80) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
    }
    let large = BigInt(zigzag);
    for (let shift = 49n; shift < 64n; shift += 7n) {
      const byte = this.byte();
      large |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80 && large >> 64n === 0n) return (large >> 1n) ^ -(large & 1n);
      if (byte < 0x80) break;
    }
    throw damaged("an integer has more than 64 bits");
  }

  /** For a length, a count or an index, whose user checks its range. */
  number(): number {
    return Number(this.long());
  }

  int(): number {
    const value = this.number();
    if ((value | 0) !== value) throw damaged("an int has more than 32 bits");
    return value;
  }

  sized(): Buffer {
    return this.take(this.number());
  }
}
