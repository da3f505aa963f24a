// The checks that an xz stream may have on each block.
import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";

export interface Check {
  update(bytes: Buffer): void;
  /** As the file stores it. */
  digest(): Buffer;
}

function littleEndian(...words: number[]): Buffer {
  const bytes = Buffer.alloc(4 * words.length);
  for (const [i, word] of words.entries()) bytes.writeInt32LE(word | 0, 4 * i);
  return bytes;
}

export class Crc32 implements Check {
  #sum = 0;

  update(bytes: Buffer): void {
    this.#sum = crc32(bytes, this.#sum);
  }

  digest(): Buffer {
    return littleEndian(this.#sum);
  }
}

/** For each byte, the low and the high half of its remainder by ECMA-182's polynomial. */
const CRC64_TABLE = new Int32Array(512);
for (let byte = 0; byte < 256; byte++) {
  let remainder = BigInt(byte);
  for (let bit = 0; bit < 8; bit++) remainder = (remainder >> 1n) ^ (remainder & 1n ? 0xc96c5795d7870f42n : 0n);
  CRC64_TABLE.set([Number(remainder & 0xffffffffn), Number(remainder >> 32n)], 2 * byte);
}

class Crc64 implements Check {
  #low = -1;
  #high = -1;

  update(bytes: Buffer): void {
    let low = this.#low;
    let high = this.#high;
    for (let i = 0; i < bytes.length; i++) {
      const at = 2 * ((low ^ bytes[i]!) & 0xff);
      low = ((low >>> 8) | (high << 24)) ^ CRC64_TABLE[at]!;
      high = (high >>> 8) ^ CRC64_TABLE[at + 1]!;
    }
    this.#low = low;
    this.#high = high;
  }

  digest(): Buffer {
    return littleEndian(~this.#low, ~this.#high);
  }
}

/** By their ids. */
export const CHECKS: Readonly<Record<number, () => Check>> = {
  0: () => ({ update() {}, digest: () => Buffer.alloc(0) }),
  1: () => new Crc32(),
  4: () => new Crc64(),
  10: () => createHash("sha256"),
};
