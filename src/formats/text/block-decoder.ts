import { isAscii, isUtf8 } from "node:buffer";
import { RecordError } from "../../errors.ts";
import { KiB } from "../../sizes.ts";
import { viewOf } from "../../types/bytes.ts";
import { isAsciiRange, NOT_UTF8 } from "../../types/utf8.ts";

/**
 * A call to the decoder costs as much as a short record, so those are cut from a string of this length. It is no longer
 * because any word that a job keeps will keep all of that string.
 */
const PIECE_BYTES = 512;

/** V8 maps fresh pages from the system for each string of twice this length, which costs more than filling them. */
export const SMALL_STRING_BYTES = 64 * KiB;

/** Makes strings of a block's records. */
export class BlockDecoder {
  readonly #bytes: Buffer;
  readonly #view: DataView;
  readonly #ascii: boolean;
  /** Whether all of the block is UTF-8. */
  readonly valid: boolean;
  #piece = "";
  #pieceStart = 0;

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
    if (this.#ascii) return this.#fromPiece(start, end);
    const text = this.#bytes.toString("utf8", start, end);
    if (this.valid || isUtf8(this.#bytes.subarray(start, end))) return text;
    throw new RecordError(NOT_UTF8, offset, text);
  }

  #fromPiece(start: number, end: number): string {
    if (start < this.#pieceStart || end > this.#pieceStart + this.#piece.length) {
      this.#piece = this.#bytes.toString("latin1", start, 2 * (end - start) > PIECE_BYTES ? end : start + PIECE_BYTES);
      this.#pieceStart = start;
    }
    return this.#piece.slice(start - this.#pieceStart, end - this.#pieceStart);
  }
}
