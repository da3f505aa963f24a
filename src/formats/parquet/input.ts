import type { InputFormat } from "../../job/input-format.ts";
import { tableFormat } from "../binary-tables/table.ts";
import type { FieldOptions, FieldSpecs, RowOf } from "../fields/fields.ts";
import type { TableFormat } from "../fields/with-fields.ts";

/** Each row of a Parquet file, with its number in the file from 1. With `fields`, no other columns are read. */
export function readParquet<const F extends FieldSpecs>(options: FieldOptions<F>): TableFormat<RowOf<F>>;
export function readParquet(): InputFormat<number, Record<string, unknown>>;
export function readParquet(options: object = {}): InputFormat<number, unknown> {
  return tableFormat(options, async (file, conf) => (await import("./row-groups.ts")).openParquet(file, conf));
}
