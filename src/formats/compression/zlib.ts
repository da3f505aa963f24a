// Deflate in its two wrappers. Streams may follow one another, as they do when part files are joined.
//
// gzip:     10 bytes of header, deflate blocks, then CRC-32 and length, little-endian.
// deflate:  2 bytes of header, deflate blocks, then Adler-32, big-endian. This is zlib's wrapper.
import {
  constants,
  crc32,
  createGunzip,
  createInflate,
  deflateRawSync,
  type Gunzip,
  gunzipSync,
  inflateSync,
} from "node:zlib";
import type { ChunkReader } from "./chunk-reader.ts";
import {
  anotherStreamFollows,
  BLOCK_BYTES,
  type Compression,
  corrupt,
  decoding,
  type Encoder,
  overLimit,
  truncated,
} from "./compression.ts";

/** An empty block, marked as the last. */
const LAST_BLOCK = [0x03, 0x00];

/** A sync flush ends on a byte boundary and leaves the stream open, so the results can be joined into one. */
const deflateBlock = (plain: Uint8Array): Buffer => deflateRawSync(plain, { finishFlush: constants.Z_SYNC_FLUSH });

function gzipEncoder(): Encoder {
  let checksum = 0;
  let length = 0;
  return {
    header: Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0),
    block(plain) {
      checksum = crc32(plain, checksum);
      length = (length + plain.length) >>> 0;
      return deflateBlock(plain);
    },
    trailer() {
      const trailer = Buffer.alloc(10);
      trailer.set(LAST_BLOCK);
      trailer.writeUInt32LE(checksum, 2);
      trailer.writeUInt32LE(length, 6);
      return trailer;
    },
  };
}

function deflateEncoder(): Encoder {
  let sum = 1;
  let sumOfSums = 0;
  return {
    header: Uint8Array.of(0x78, 0x9c),
    block(plain) {
      // The sums of one block stay far below 2^53, so the remainder is taken once.
      let [a, b] = [sum, sumOfSums];
      for (let i = 0; i < plain.length; i++) {
        a += plain[i]!;
        b += a;
      }
      [sum, sumOfSums] = [a % 65521, b % 65521];
      return deflateBlock(plain);
    },
    trailer: () => Uint8Array.of(...LAST_BLOCK, sumOfSums >> 8, sumOfSums, sum >> 8, sum),
  };
}

function explain(name: string, error: unknown): unknown {
  const { code = "", message } = error as NodeJS.ErrnoException;
  if (!code.startsWith("Z_")) return error;
  return code === "Z_BUF_ERROR" ? truncated(name) : corrupt(name, message);
}

/** Inflates until zlib finds the end of its stream, and leaves the rest in `input`. */
async function* inflateStream(input: ChunkReader, inflater: Gunzip): AsyncIterable<Buffer> {
  const start = input.position;
  const used = (): number => start + inflater.bytesWritten - input.position;
  async function feed(): Promise<void> {
    while (await input.fill(1)) {
      await new Promise((resolve) => inflater.write(input.bytes, resolve));
      if (inflater.destroyed || used() < input.bytes.length) return;
      input.take(used());
    }
    inflater.end();
  }
  feed().catch((error) => inflater.destroy(error));
  yield* inflater;
  input.take(used());
}

async function* inflating(name: string, create: () => Gunzip, input: ChunkReader): AsyncIterable<Buffer> {
  try {
    do yield* inflateStream(input, create());
    while (await anotherStreamFollows(name, input));
  } catch (error) {
    throw explain(name, error);
  }
}

function reading(
  name: string,
  create: typeof createGunzip,
  inflate: typeof inflateSync,
): Pick<Compression, "name" | "decompress" | "expand"> {
  return {
    ...decoding(name, (input) => inflating(name, () => create({ chunkSize: BLOCK_BYTES }), input)),
    // A SequenceFile may have a stream for each record, and zlib's streams are slow to start.
    async expand(stored, limit) {
      try {
        return inflate(stored, { maxOutputLength: Math.max(limit, 1) });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw overLimit(name, limit);
        throw explain(name, error);
      }
    },
  };
}

export const gzip: Compression = {
  ...reading("gzip", createGunzip, gunzipSync),
  suffix: ".gz",
  javaClass: "org.apache.hadoop.io.compress.GzipCodec",
  encoder: gzipEncoder,
};

export const deflate: Compression = {
  ...reading("deflate", createInflate, inflateSync),
  suffix: ".deflate",
  javaClass: "org.apache.hadoop.io.compress.DefaultCodec",
  encoder: deflateEncoder,
};
