import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { JobError, RecordError, trying, UsageError } from "../errors.ts";
import type { InputFile } from "../job/input-format.ts";
import { KiB } from "../job/sizes.ts";
import { compressionOf } from "./compression/index.ts";
import { checkedLaterText, checkedText, decompressed } from "./file-contents.ts";

/** Small enough that a chunk, and a string made of it, stay in the processor's cache and V8's young generation. */
const CHUNK_BYTES = 64 * KiB;

/** A file as it was when the run was planned. */
export interface FileEntry {
  /** As the user named it. */
  readonly name: string;
  readonly path: string;
  readonly size: number;
  readonly modifiedMs: number;
}

/** In place of an encoding: the bytes are text of any kind, and are neither checked nor changed. */
export const ANY_ENCODING = "any";

/** The standard name of an encoding. */
export function encodingNamed(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new UsageError(`unknown encoding "${label}". Try utf-8, windows-1252, utf-16le or shift_jis`);
  }
}

/** `onRead` hears of the stored bytes as they are read. */
export function openInput(entry: FileEntry, encoding: string, onRead?: (bytes: number) => void): InputFile {
  const compression = compressionOf(entry.name);
  const bytes = (from = 0): AsyncIterable<Buffer> => {
    const stored = readChunks(entry, from, onRead);
    return compression ? decompressed(stored, compression) : stored;
  };
  const recoded = encoding !== "utf-8" && encoding !== ANY_ENCODING;
  const text = (from = 0): AsyncIterable<Buffer> => {
    if (encoding === ANY_ENCODING) return compression?.decompress(readChunks(entry, from, onRead)) ?? bytes(from);
    if (recoded) return toUtf8(checkedText(bytes(), encoding), encoding);
    return from === 0 ? checkedText(bytes(), encoding) : checkedLaterText(bytes(from), readChunks(entry, 0), encoding);
  };
  return {
    name: entry.name,
    size: entry.size,
    seekable: !compression && !recoded,
    bytes,
    text,
  };
}

/** Reads block the thread, which has nothing else to do, and so skip a trip through Node's thread pool. */
async function* readChunks(entry: FileEntry, from: number, onRead?: (bytes: number) => void): AsyncIterable<Buffer> {
  const action = `read ${entry.name}`;
  const file = trying(action, () => openSync(entry.path, "r"));
  try {
    // The files of /proc say that they are empty.
    if (entry.size === 0 && trying(action, () => readSync(file, Buffer.alloc(1), 0, 1, 0)) > 0) {
      throw new JobError({ reason: `${entry.name} had a size of 0, but is not empty. Use a copy, as cat makes it` });
    }
    for (let position = from; position < entry.size; ) {
      const chunk = Buffer.allocUnsafeSlow(Math.min(CHUNK_BYTES, entry.size - position));
      const length = trying(action, () => readSync(file, chunk, 0, chunk.length, position));
      const { size, mtimeMs } = trying(action, () => fstatSync(file));
      if (length === 0 || size !== entry.size || mtimeMs !== entry.modifiedMs) {
        throw new JobError({ reason: `${entry.name} changed while the job was running. Run it on a copy` });
      }
      position += length;
      onRead?.(length);
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

async function* toUtf8(chunks: AsyncIterable<Buffer>, encoding: string): AsyncIterable<Buffer> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = (chunk?: Buffer): Buffer => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw new RecordError(`the input is not ${encoding} text. Name its encoding with --encoding`);
    }
  };
  for await (const chunk of chunks) yield decode(chunk);
  yield decode();
}

/** The line, from 1, that holds the byte at `offset` of a file's text. */
export async function lineAt(file: InputFile, offset: number): Promise<number> {
  if (offset === 0) return 1;
  let line = 1;
  let left = offset;
  let afterReturn = false;
  for await (const chunk of file.text()) {
    const text = chunk.toString("latin1", 0, Math.min(left, chunk.length));
    line += (text.match(/\r\n?|\n/g)?.length ?? 0) - Number(afterReturn && text.startsWith("\n"));
    afterReturn = text.endsWith("\r");
    left -= chunk.length;
    if (left <= 0) break;
  }
  return line;
}
