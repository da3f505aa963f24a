import { readAvro } from "./avro/input.ts";
import { readParquet } from "./parquet/input.ts";
import { writeParquet } from "./parquet/output.ts";
import { readSequenceFile } from "./sequence-file/input.ts";
import { writeSequenceFile } from "./sequence-file/output.ts";
import { textReaders, textWriters } from "./text/index.ts";

export type { Field, FieldOptions, FieldSpecs, RowOf } from "./fields/fields.ts";
export type { TableFormat } from "./fields/with-fields.ts";
export type { ParquetOutputOptions } from "./parquet/output.ts";
export type { SequenceFileOptions } from "./sequence-file/output.ts";
export { escapeFormula, unescapeFormula } from "./text/csv-formulas.ts";
export type * from "./text/index.ts";

/** Input formats. */
export const read = { ...textReaders, sequenceFile: readSequenceFile, parquet: readParquet, avro: readAvro } as const;

/** Output formats. */
export const write = { ...textWriters, sequenceFile: writeSequenceFile, parquet: writeParquet } as const;
