import { UsageError } from "../errors.ts";
import type { OutputTypes } from "../job/output-format.ts";
import type { Fields } from "../types/struct.ts";

/** A flow makes its types of a format's `fields`. A job has declared its own, which the option must not contradict. */
export function checkFields(
  format: string,
  fields: Fields | undefined,
  { key, value }: OutputTypes<unknown, unknown>,
): void {
  const names =
    value.shape.kind === "struct" && key.shape.kind === "null" ? value.shape.fields.map(([name]) => name) : [];
  if (!fields || `${names}` === `${Object.keys(fields)}`) return;
  throw new UsageError(`write.${format} takes fields only in a flow. A job's columns come from its output types`);
}
