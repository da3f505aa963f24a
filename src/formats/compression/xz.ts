import type { ChunkReader } from "./chunk-reader.ts";
import { decoding, type FileCompression } from "./compression.ts";

async function* decode(input: ChunkReader): AsyncIterable<Buffer> {
  const { XzReader } = await import("./xz-streams.ts");
  yield* new XzReader(input).streams();
}

export const xz: FileCompression = { ...decoding("xz", decode), suffix: ".xz", textOnly: true };
