// Inputs that a program gives as values or as streams. Tasks need to seek, so each is first saved as a private file.
import { preview, UsageError, ValueError } from "../errors.ts";
import { writeSequenceFile } from "../formats/sequence-file/output.ts";
import { Configuration } from "../job/configuration.ts";
import { KiB } from "../sizes.ts";
import type { Saver } from "../storage/lister.ts";
import { local } from "../storage/local.ts";
import { RECORD_TYPES } from "../task/plan.ts";

/** What `records` gives. */
export class Records<T = unknown> {
  constructor(readonly values: Iterable<T> | AsyncIterable<T>) {}
}

/** Makes an input of any iterable, async iterable or object stream. Its values bypass the job's input format. */
export function records<T>(values: Iterable<T> | AsyncIterable<T>): Records<T> {
  if (typeof values === "object" && values !== null && (Symbol.iterator in values || Symbol.asyncIterator in values))
    return new Records(values);
  throw new UsageError(`records takes an array, another iterable or a stream, not ${preview(values)}`);
}

/** A file, a folder or a glob; a stream of the bytes of a file; or `records`. */
export type GivenInput = string | AsyncIterable<Uint8Array | string> | Records;

export function isGivenInput(input: unknown): input is GivenInput {
  return (
    typeof input === "string" || input instanceof Records || (input instanceof Object && Symbol.asyncIterator in input)
  );
}

export function saverOf(input: Exclude<GivenInput, string>): Saver {
  if (input instanceof Records) return { name: "records", save: (path, signal) => saveRecords(input, path, signal) };
  return {
    name: "stream",
    save: async (path, signal) => (await import("../storage/streams.ts")).saveChunks(input, path, signal),
  };
}

async function saveRecords({ values }: Records, path: string, signal: AbortSignal | undefined): Promise<void> {
  local.writePrivately(path, "");
  const part = { bufferBytes: 256 * KiB, write: (bytes: Uint8Array) => local.write(path, bytes) };
  const writer = writeSequenceFile().open(part, RECORD_TYPES, new Configuration());
  let count = 0;
  const write = (value: unknown): void => {
    signal?.throwIfAborted();
    try {
      writer.write(count++, value);
    } catch (error) {
      throw error instanceof ValueError
        ? new UsageError(`record ${count - 1} of the input, counted from 0: ${error.message}`)
        : error;
    }
  };
  if (Symbol.iterator in values) for (const value of values) write(value);
  else for await (const value of values) write(value);
  writer.close();
}
