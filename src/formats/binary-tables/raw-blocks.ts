// Snappy and LZ4 without Hadoop's framing, as Parquet and Avro store them.
import { ByteWriter } from "../../types/byte-writer.ts";
import { blocksOf, type Compression } from "../compression/compression.ts";
import { snappy } from "../compression/snappy.ts";

/** The plain length and the stored length. */
const FRAME_BYTES = 8;

/** `size` is that of the plain bytes. */
export function expandRaw(compression: Compression, stored: Buffer, size: number): Promise<Buffer> {
  const frame = Buffer.alloc(FRAME_BYTES);
  frame.writeUInt32BE(size);
  frame.writeUInt32BE(stored.length, 4);
  return compression.expand(size === 0 ? Buffer.alloc(0) : Buffer.concat([frame, stored]), size);
}

export function writeVarint(value: number, out: ByteWriter): void {
  let rest = value;
  for (; rest > 0x7f; rest = Math.floor(rest / 128)) out.byte((rest % 128) | 0x80);
  out.byte(rest);
}

/** No copy reaches outside its block, so the elements of all blocks can follow one length. */
export function rawSnappy(plain: Buffer): Buffer {
  const encoder = snappy.encoder!();
  const out = new ByteWriter();
  writeVarint(plain.length, out);
  for (const block of blocksOf(plain)) {
    const chunk = encoder.block(block).subarray(FRAME_BYTES);
    out.append(chunk.subarray(chunk.findIndex((byte) => byte < 0x80) + 1));
  }
  return out.contents();
}
