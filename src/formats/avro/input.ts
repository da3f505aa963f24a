import type { InputFormat } from "../../job/input-format.ts";
import { tableFormat } from "../binary-tables/table.ts";
import type { FieldOptions, FieldSpecs, RowOf } from "../fields/fields.ts";
import type { TableFormat } from "../fields/with-fields.ts";

/** Each record of an Avro container file, with its number in the file from 1. */
export function readAvro<const F extends FieldSpecs>(options: FieldOptions<F>): TableFormat<RowOf<F>>;
export function readAvro(): InputFormat<number, Record<string, unknown>>;
export function readAvro(options: object = {}): InputFormat<number, unknown> {
  return tableFormat(options, async (file, conf) => (await import("./container.ts")).openAvro(file, conf));
}
