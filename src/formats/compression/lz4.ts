// Raw LZ4: sequences of a token, literal bytes, 2 bytes of distance and a copy. The last sequence has no copy.
// The token's high four bits count the literals, and its low four give the copy's length - 4.
//
// lz4js checks no length and no distance, so it turns damage into zeros.
import { type Chunk, type RawCodec, unframe } from "./block-framing.ts";
import type { ChunkReader } from "./chunk-reader.ts";
import { type Compression, decoding } from "./compression.ts";
import { decodeFrames, startsFrame } from "./lz4-frames.ts";

/** A length of 15 goes on in the following bytes, up to the first that is not 255. */
function lengthFrom(nibble: number, chunk: Chunk): number {
  let length = nibble;
  for (let more = nibble === 15; more; ) {
    const byte = chunk.byte();
    length += byte;
    more = byte === 255;
  }
  return length;
}

function decode(chunk: Chunk): void {
  for (;;) {
    const token = chunk.byte();
    chunk.literal(lengthFrom(token >> 4, chunk));
    if (chunk.ended) return;
    const distance = chunk.littleEndian(2);
    chunk.copy(distance, 4 + lengthFrom(token & 15, chunk));
  }
}

const RAW: RawCodec = { name: "LZ4", decode };

async function* decodeEitherFraming(input: ChunkReader): AsyncIterable<Buffer> {
  yield* startsFrame(await input.peek(4)) ? decodeFrames(RAW, input) : unframe(RAW, input);
}

export const lz4: Compression = {
  ...decoding("lz4", decodeEitherFraming),
  suffix: ".lz4",
  javaClass: "org.apache.hadoop.io.compress.Lz4Codec",
};
