import { HowdahError } from "../../errors.ts";
import type { PartFile } from "../../job/output-format.ts";
import { encodeHeader, type Header, MARKER_BYTES } from "./header.ts";
import { Xxh64 } from "./xxh64.ts";

/**
 * Writes a SequenceFile's header, data and sync marks.
 *
 * Hadoop draws the marker at random, but the same records must give the same bytes. Ours is a hash of the header and
 * the first data, so two files share one only if they start alike for a whole sync interval or block. If such a file
 * is then stored inside the other, its marks would mislead a reader, and it is refused.
 */
export class MarkedFile {
  /** The bytes of the file so far, counting a header that has yet to be written. */
  length: number;
  readonly #part: PartFile;
  readonly #header: Buffer;
  #sync: Buffer | undefined;

  constructor(part: PartFile, header: Header) {
    this.#part = part;
    this.#header = encodeHeader(header);
    this.length = this.#header.length + MARKER_BYTES;
  }

  get started(): boolean {
    return this.#sync !== undefined;
  }

  /** The first call fixes the marker, so its data must not depend on the size of any buffer. */
  write(data: Buffer, { afterSync }: { readonly afterSync: boolean }): void {
    this.#sync ??= this.#start(data);
    if (data.includes(this.#sync.subarray(-MARKER_BYTES))) {
      throw new HowdahError(
        "a record holds the sync marker of the SequenceFile being written, so the file could not be split. " +
          "It holds another SequenceFile that starts with the same records: encode that one, for example as base64",
      );
    }
    if (afterSync) this.#part.write(this.#sync);
    this.#part.write(data);
    this.length += data.length + (afterSync ? this.#sync.length : 0);
  }

  #start(data: Buffer): Buffer {
    // Not node:crypto, which every start of the command would have to load.
    const hash = new Xxh64();
    const marker = Buffer.alloc(MARKER_BYTES);
    hash.update(data);
    marker.writeBigUInt64BE(hash.digest(), 0);
    hash.update(this.#header);
    marker.writeBigUInt64BE(hash.digest(), 8);
    this.#part.write(Buffer.concat([this.#header, marker]));
    return Buffer.concat([Buffer.alloc(4, 0xff), marker]);
  }
}
