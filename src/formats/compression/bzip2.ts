/// <reference path="./unbzip2-stream.d.ts" />
// Drives unbzip2-stream's block decoder. Its own stream ignores back-pressure and collects bytes in an array.
import type { Decoder } from "unbzip2-stream/lib/bzip2.js";
import { RecordError } from "../../errors.ts";
import { MiB } from "../../sizes.ts";
import { ByteWriter } from "../../types/byte-writer.ts";
import type { ChunkReader } from "./chunk-reader.ts";
import { anotherStreamFollows, type Compression, corrupt, decoding, truncated } from "./compression.ts";

/** A block has no length field, so the most it can take must be at hand: 900,000 symbols of 20 bits, and tables. */
const MAX_BLOCK_BYTES = 2.25 * MiB;

async function* decode(input: ChunkReader): AsyncIterable<Buffer> {
  // The decoder keeps its tables in `this`.
  const decoder: Decoder = Object.create((await import("unbzip2-stream/lib/bzip2.js")).default);
  /** In bits, from the start of `input.bytes`. */
  let position = 0;

  function bits(count: number | null): number {
    const { bytes } = input;
    const end = count === null ? (position + 7) & ~7 : position + count;
    if (end > bytes.length * 8) throw truncated("bzip2");
    let value = 0;
    for (; position < end; position++) value = (value << 1) | ((bytes[position >> 3]! >> (~position & 7)) & 1);
    return value;
  }

  async function step<T>(decodePart: () => T): Promise<T> {
    if (input.bytes.length < MAX_BLOCK_BYTES) await input.fill(2 * MAX_BLOCK_BYTES);
    try {
      return decodePart();
    } catch (error) {
      throw error instanceof RecordError ? error : corrupt("bzip2");
    } finally {
      input.take(position >> 3);
      position &= 7;
    }
  }

  let work = new Int32Array(0);
  do {
    const size = 100_000 * (await step(() => decoder.header(bits)));
    if (work.length < size) work = new Int32Array(size);
    for (let checksum: number | null = 0; checksum !== null; ) {
      const out = new ByteWriter();
      const before: number = checksum;
      checksum = await step(() => decoder.decompress(bits, (byte) => out.byte(byte), work, size, before));
      yield out.contents();
    }
  } while (await anotherStreamFollows("bzip2", input));
}

export const bzip2: Compression = {
  ...decoding("bzip2", decode),
  suffix: ".bz2",
  javaClass: "org.apache.hadoop.io.compress.BZip2Codec",
};
