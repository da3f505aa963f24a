import { UsageError } from "../../errors.ts";
import type { PartFile } from "../../job/output-format.ts";
import { ByteWriter } from "../../types/byte-writer.ts";
import { BLOCK_BYTES, blocksOf, type Compression, type Encoder, type FileCompression } from "./compression.ts";

export function encoderOf({ name, encoder }: FileCompression): Encoder {
  if (!encoder) throw new UsageError(`${name} can be read but not written. Use gzip, deflate or snappy`);
  return encoder();
}

/** A whole stream. */
export function compress(compression: Compression, plain: Buffer): Buffer {
  const encoder = encoderOf(compression);
  return Buffer.concat([encoder.header, ...Array.from(blocksOf(plain), encoder.block), encoder.trailer()]);
}

/**
 * Compresses what is written to `part`. Blocks are cut at fixed places, so the bytes do not depend on the sizes of
 * the writes, and less than a block is held between them. `close` ends the stream and leaves `part` open.
 */
export function compressing(compression: Compression, part: PartFile): PartFile & { close(): void } {
  const encoder = encoderOf(compression);
  const pending = new ByteWriter();
  part.write(encoder.header);
  function flush(): void {
    if (pending.length > 0) part.write(encoder.block(pending.contents()));
    pending.length = 0;
  }
  return {
    bufferBytes: part.bufferBytes,
    write(bytes) {
      for (let at = 0; at < bytes.length; ) {
        const piece = bytes.subarray(at, at + BLOCK_BYTES - pending.length);
        pending.append(piece);
        at += piece.length;
        if (pending.length === BLOCK_BYTES) flush();
      }
    },
    close() {
      flush();
      part.write(encoder.trailer());
    },
  };
}
