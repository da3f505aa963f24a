// The buffers that files are read into. Each is its reader's to keep, but one that has been given back is used again,
// which keeps reading in the processor's cache and leaves V8 nothing to collect.
import { KiB } from "../sizes.ts";

/** Small enough for the cache, and large enough that what is done for each chunk takes no time to speak of. */
export const CHUNK_BYTES = 256 * KiB;

const lent = new WeakSet<ArrayBufferLike>();
let spare: ArrayBufferLike | undefined;

export function newChunk(length: number): Buffer {
  if (length < CHUNK_BYTES) return Buffer.allocUnsafeSlow(length);
  const memory = spare ?? Buffer.allocUnsafeSlow(CHUNK_BYTES).buffer;
  spare = undefined;
  lent.add(memory);
  return Buffer.from(memory);
}

/** Gives back the chunk that these bytes are part of, if they are part of one. Nothing may use any of it afterwards. */
export function recycleChunk({ buffer }: Uint8Array): void {
  if (lent.delete(buffer)) spare = buffer;
}
