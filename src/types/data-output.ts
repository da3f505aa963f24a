import type { ByteWriter } from "./byte-writer.ts";
import { misfit } from "./type.ts";

const MAX_UTF_BYTES = 65535;

function integer(value: number, method: string, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw misfit(value, method, `it is not an integer from ${least} to ${most}`);
}

function long(value: number | bigint, method: string): number | bigint {
  if (typeof value === "bigint" ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value)) return value;
  throw misfit(value, method, "it is neither an integer up to 2^53 nor a bigint of 64 bits");
}

function typed<T>(value: T, type: "boolean" | "number" | "string", method: string): T {
  if (typeof value !== type) throw misfit(value, method, `it is not a ${type}`);
  return value;
}

/** Java's DataOutput, byte for byte, with Hadoop's helpers. Where Java would drop high bits, it throws. */
export class DataOutput {
  readonly #out: ByteWriter;

  constructor(out: ByteWriter) {
    this.#out = out;
  }

  /** The bytes alone, with no length; or one byte. */
  write(bytes: Uint8Array | number, offset = 0, length?: number): void {
    if (typeof bytes === "number") {
      this.writeByte(bytes);
      return;
    }
    if (!(bytes instanceof Uint8Array)) throw misfit(bytes, "write", "it is not a Uint8Array");
    const left = bytes.length - integer(offset, "write's offset", 0, bytes.length);
    this.#out.append(bytes.subarray(offset, offset + integer(length ?? left, "write's length", 0, left)));
  }

  writeBoolean(value: boolean): void {
    this.#out.byte(typed(value, "boolean", "writeBoolean") ? 1 : 0);
  }

  /** Signed or unsigned. */
  writeByte(value: number): void {
    this.#out.byte(integer(value, "writeByte", -128, 255));
  }

  /** Signed or unsigned. */
  writeShort(value: number): void {
    this.#out.byte(integer(value, "writeShort", -32768, 65535) >> 8);
    this.#out.byte(value);
  }

  /** One UTF-16 unit. */
  writeChar(value: string): void {
    if (typed(value, "string", "writeChar").length !== 1) throw misfit(value, "writeChar", "it is not one character");
    this.writeChars(value);
  }

  writeInt(value: number): void {
    this.#out.int32(integer(value, "writeInt", -(2 ** 31), 2 ** 31 - 1));
  }

  writeLong(value: number | bigint): void {
    long(value, "writeLong");
    if (typeof value === "bigint") this.#out.bigInt64(value);
    else this.#out.int64(value);
  }

  writeFloat(value: number): void {
    this.#out.float32(typed(value, "number", "writeFloat"));
  }

  writeDouble(value: number): void {
    this.#out.float64(typed(value, "number", "writeDouble"));
  }

  /** A byte for each character, with no length. */
  writeBytes(value: string): void {
    if (/[\u0100-\uffff]/.test(typed(value, "string", "writeBytes"))) {
      throw misfit(value, "writeBytes", "it has a character beyond Latin-1; writeText would fit");
    }
    this.#out.append(Buffer.from(value, "latin1"));
  }

  /** Two bytes for each UTF-16 unit, with no length. */
  writeChars(value: string): void {
    this.#out.append(Buffer.from(typed(value, "string", "writeChars"), "utf16le").swap16());
  }

  /** Two bytes of length, then Java's modified UTF-8: NUL takes two bytes, and each half of a surrogate pair three. */
  writeUTF(value: string): void {
    const out = this.#out;
    const at = out.extend(2);
    for (let i = 0, { length } = typed(value, "string", "writeUTF"); i < length; i++) {
      const unit = value.charCodeAt(i);
      if (unit > 0 && unit < 0x80) {
        out.byte(unit);
        continue;
      }
      if (unit >= 0x800) out.byte(0xe0 | (unit >> 12));
      out.byte(unit >= 0x800 ? 0x80 | ((unit >> 6) & 0x3f) : 0xc0 | (unit >> 6));
      out.byte(0x80 | (unit & 0x3f));
    }
    const length = out.length - at - 2;
    if (length > MAX_UTF_BYTES)
      throw misfit(value, "writeUTF", `it is over ${MAX_UTF_BYTES} bytes; writeText would fit`);
    out.view.setUint16(at, length);
  }

  /** Hadoop's `Text.write` and `Text.writeString`. */
  writeText(value: string): void {
    const at = this.#out.extend(1);
    this.#out.utf8(typed(value, "string", "writeText"));
    this.#out.patchLength(at);
  }

  /** Hadoop's `WritableUtils.writeVInt`. */
  writeVInt(value: number): void {
    this.#out.vlong(integer(value, "writeVInt", -(2 ** 31), 2 ** 31 - 1));
  }

  /** Hadoop's `WritableUtils.writeVLong`. */
  writeVLong(value: number | bigint): void {
    const number = Number(long(value, "writeVLong"));
    if (Number.isSafeInteger(number)) {
      this.#out.vlong(number);
      return;
    }
    const magnitude = value < 0 ? ~BigInt(value) : BigInt(value);
    const count = magnitude < 2n ** 56n ? 7 : 8;
    this.#out.byte((value < 0 ? -120 : -112) - count);
    for (let i = count - 1; i >= 0; i--) this.#out.byte(Number((magnitude >> BigInt(8 * i)) & 0xffn));
  }
}
