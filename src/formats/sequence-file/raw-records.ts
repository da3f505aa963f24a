// Finds the keys and values of a split, as bytes. header.ts has the layout.
//
// A sync mark and the records up to the next belong to the split in which the mark starts.
// Records before the first mark belong to the first split.
import { RecordError, ValueError } from "../../errors.ts";
import type { InputFile, Split } from "../../job/input-format.ts";
import { KiB, MiB } from "../../sizes.ts";
import { ByteReader } from "../../types/byte-reader.ts";
import { ByteWriter } from "../../types/byte-writer.ts";
import { ChunkReader } from "../compression/chunk-reader.ts";
import { recordTooLong } from "../record-limit.ts";
import { type MarkedHeader, readHeader, SYNC_BYTES, SYNC_ESCAPE } from "./header.ts";

/** What a block may hold besides one record of the largest size. Hadoop's blocks are about 1 MB. */
export const MAX_BLOCK_BYTES = 64 * MiB;

const LENGTHS_BYTES = 8;
const LONGEST_VLONG_BYTES = 9;
const BATCH_BYTES = 64 * KiB;
const BATCH_RECORDS = 4096;

/** The numbers in `RawRecords.places` for each record: its offset, and where its key and its value start and end. */
export const PLACE_WIDTH = 5;

export interface RawRecords {
  readonly keys: Buffer;
  readonly values: Buffer;
  readonly places: readonly number[];
}

export class RawReader {
  readonly header: MarkedHeader;
  readonly #file: InputFile;
  readonly #limit: number;
  #input: ChunkReader;
  /** Of the record or block being read. */
  #offset = 0;

  private constructor(file: InputFile, input: ChunkReader, header: MarkedHeader, limit: number) {
    this.header = header;
    this.#file = file;
    this.#input = input;
    this.#limit = limit;
  }

  /** Reads the header. `limit` is the most bytes of one record. */
  static async open(file: InputFile, limit: number): Promise<RawReader> {
    const input = new ChunkReader(file.bytes());
    try {
      return new RawReader(file, input, await readHeader(input), limit);
    } catch (error) {
      await input.close();
      throw error;
    }
  }

  close(): Promise<void> {
    return this.#input.close();
  }

  async *records({ start, end }: Split): AsyncIterable<RawRecords> {
    if (start > 0 && !(await this.#seekSync(start, end))) return;
    const input = this.#input;
    while (await input.fill(1)) {
      this.#offset = input.position;
      await this.#need(4);
      const atSync = input.bytes.readInt32BE() === SYNC_ESCAPE;
      if (atSync) {
        // Checked even when it is the next split's: that split cannot find a damaged mark, and would skip its records.
        await this.#need(SYNC_BYTES);
        if (!input.take(SYNC_BYTES).subarray(4).equals(this.header.marker)) throw this.#corrupt("a wrong sync mark");
        if (this.#offset >= end) return;
      }
      if (!this.header.inBlocks) {
        if (!atSync) yield* this.#wholeRecords();
      } else if (!atSync) {
        throw this.#corrupt("a block without a sync mark");
      } else if (!(await this.#atSync())) {
        yield* this.#block();
      }
    }
  }

  /** Java's writer can put two marks in a row. */
  async #atSync(): Promise<boolean> {
    return (await this.#input.fill(4)) && this.#input.bytes.readInt32BE() === SYNC_ESCAPE;
  }

  /** Moves to the first sync mark that starts in the range, if there is one. */
  async #seekSync(start: number, end: number): Promise<boolean> {
    if (start > this.#input.position) {
      await this.#input.close();
      this.#input = new ChunkReader(this.#file.bytes(start), start);
    }
    const input = this.#input;
    const sync = Buffer.concat([Buffer.alloc(4, 0xff), this.header.marker]);
    while (input.position < end && (await input.fill(SYNC_BYTES))) {
      const found = input.bytes.indexOf(sync);
      input.take(found < 0 ? input.bytes.length - (SYNC_BYTES - 1) : found);
      if (found >= 0) return input.position < end;
    }
    return false;
  }

  /** The next record, and those after it that have arrived whole. */
  async *#wholeRecords(): AsyncIterable<RawRecords> {
    const input = this.#input;
    await this.#need(LENGTHS_BYTES);
    const firstLength = input.bytes.readInt32BE(0);
    const firstKeyLength = input.bytes.readInt32BE(4);
    if (firstKeyLength < 0 || firstKeyLength > firstLength) throw this.#corrupt("a record with impossible lengths");
    await this.#needClaimed(firstLength, this.#limit, LENGTHS_BYTES);

    const { bytes, position } = input;
    const places: number[] = [];
    let at = 0;
    while (at + LENGTHS_BYTES <= bytes.length) {
      const length = bytes.readInt32BE(at);
      const keyLength = bytes.readInt32BE(at + 4);
      const key = at + LENGTHS_BYTES;
      // Whatever this is, the next call finds it first and deals with it.
      if (keyLength < 0 || keyLength > length || length > this.#limit || key + length > bytes.length) break;
      places.push(position + at, key, key + keyLength, key + keyLength, key + length);
      at = key + length;
    }
    input.take(at);
    if (this.header.compression) yield* this.#expandValues(bytes, places);
    else yield { keys: bytes, values: bytes, places };
  }

  async *#expandValues(bytes: Buffer, places: number[]): AsyncIterable<RawRecords> {
    for (let i = 0; i < places.length; ) {
      const first = i;
      const values = new ByteWriter();
      for (; i < places.length && values.length < BATCH_BYTES; i += PLACE_WIDTH) {
        this.#offset = places[i]!;
        const value = await this.#expand(bytes.subarray(places[i + 3], places[i + 4]), this.#limit);
        places[i + 3] = values.length;
        values.append(value);
        places[i + 4] = values.length;
      }
      yield { keys: bytes, values: values.contents(), places: places.slice(first, i) };
    }
  }

  async *#block(): AsyncIterable<RawRecords> {
    const count = await this.#vlong();
    const keyLengths = new ByteReader(await this.#blockPart());
    const keys = new ByteReader(await this.#blockPart());
    const valueLengths = new ByteReader(await this.#blockPart());
    const values = new ByteReader(await this.#blockPart());
    const mismatch = () => this.#corrupt("a block whose lengths do not match its data");
    for (let left = count; left > 0; ) {
      const places: number[] = [];
      try {
        for (const stop = Math.max(left - BATCH_RECORDS, 0); left > stop; left--) {
          const key = keys.skip(keyLengths.vlong());
          const value = values.skip(valueLengths.vlong());
          if (keys.position - key + values.position - value > this.#limit)
            throw recordTooLong(this.#limit, this.#offset);
          places.push(this.#offset, key, keys.position, value, values.position);
        }
      } catch (error) {
        throw error instanceof ValueError ? mismatch() : error;
      }
      yield { keys: keys.bytes, values: values.bytes, places };
    }
    if ([keyLengths, keys, valueLengths, values].some(({ position, end }) => position < end)) throw mismatch();
  }

  async #blockPart(): Promise<Buffer> {
    const limit = this.#limit + MAX_BLOCK_BYTES;
    const length = await this.#vlong();
    await this.#needClaimed(length, limit);
    return this.#expand(this.#input.take(length), limit);
  }

  async #vlong(): Promise<number> {
    await this.#need(1);
    await this.#input.fill(LONGEST_VLONG_BYTES);
    const reader = new ByteReader(this.#input.bytes);
    try {
      const value = reader.vlong();
      this.#input.take(reader.position);
      if (value >= 0) return value;
    } catch {}
    throw reader.end < LONGEST_VLONG_BYTES ? this.#truncated() : this.#corrupt("a block with an impossible length");
  }

  async #expand(stored: Buffer, limit: number): Promise<Buffer> {
    try {
      return await this.header.compression!.expand(stored, limit);
    } catch (error) {
      throw error instanceof RecordError ? new RecordError(error.message, this.#offset) : error;
    }
  }

  /** `#need` for a length that the file gave, which starts after `before` more bytes. */
  async #needClaimed(length: number, limit: number, before = 0): Promise<void> {
    if (this.#file.seekable && this.#input.position + before + length > this.#file.size) throw this.#truncated();
    if (length > limit) throw recordTooLong(this.#limit, this.#offset);
    await this.#need(before + length);
  }

  async #need(count: number): Promise<void> {
    if (!(await this.#input.fill(count))) throw this.#truncated();
  }

  #truncated(): RecordError {
    const unit = this.header.inBlocks ? "block" : "record";
    return new RecordError(
      `the SequenceFile is truncated, or a length is corrupt: it ends inside a ${unit}`,
      this.#offset,
    );
  }

  #corrupt(found: string): RecordError {
    return new RecordError(`the SequenceFile is corrupt: it has ${found}`, this.#offset);
  }
}
