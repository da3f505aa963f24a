import { isAscii, isUtf8 } from "node:buffer";
import { RecordError } from "../../errors.ts";
import { viewOf } from "../../types/bytes.ts";
import { isAsciiRange, NOT_UTF8 } from "../../types/utf8.ts";

/** Makes each record a string of its own. Were it a slice of the block, any word that a job kept would keep the block. */
export class BlockDecoder {
  readonly #bytes: Buffer;
  readonly #view: DataView;
  readonly #ascii: boolean;
  /** Whether all of the block is UTF-8. */
  readonly valid: boolean;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.#view = viewOf(bytes);
    this.#ascii = isAscii(bytes);
    this.valid = this.#ascii || isUtf8(bytes);
  }

  isAscii(start: number, end: number): boolean {
    return this.#ascii || isAsciiRange(this.#view, start, end);
  }

  /** `offset` is the record's, for the error. */
  decode(start: number, end: number, offset: number): string {
    const text = this.#bytes.toString(this.#ascii ? "latin1" : "utf8", start, end);
    if (this.valid || isUtf8(this.#bytes.subarray(start, end))) return text;
    throw new RecordError(NOT_UTF8, offset, text);
  }
}
