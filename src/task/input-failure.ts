// Points a failure at its place in the input.
import { inspect } from "node:util";
import { JobError, preview, RecordError, readable, UsageError } from "../errors.ts";
import { lineAt } from "../formats/input-file.ts";
import type { InputFile, InputFormat } from "../job/input-format.ts";
import { jobFailure, type Site } from "./failure.ts";

type Format = Pick<InputFormat<unknown, unknown>, "textual">;

export async function siteOf(
  file: InputFile,
  format: Format,
  offset: number | undefined,
  record: unknown,
): Promise<Site> {
  // Counting lines reads the file again. If that fails too, the first failure still matters more.
  const line = offset !== undefined && format.textual ? await lineAt(file, offset).catch(() => undefined) : undefined;
  return { file: file.name, line, offset, record: record === undefined ? undefined : preview(record) };
}

/** Describes what an input format threw. */
export async function readFailure(error: unknown, file: InputFile, format: Format): Promise<Error> {
  if (error instanceof UsageError) return error;
  if (!(error instanceof RecordError)) return jobFailure("reading", error, { file: file.name });
  return new JobError({ reason: error.message, ...(await siteOf(file, format, error.offset, error.record)) });
}

const KEPT_CHARACTERS = 2 ** 16;

/** A record for the list of those set aside, where there is room for more of it than in a message. */
export function recordText(record: unknown): string | undefined {
  if (record === undefined) return undefined;
  const value = readable(record);
  const text = typeof value === "string" ? value : inspect(value, { depth: 8, breakLength: Infinity, compact: true });
  return text.slice(0, KEPT_CHARACTERS);
}
