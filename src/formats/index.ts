export type { Field, FieldOptions, FieldSpecs, RowOf } from "./fields/fields.ts";
export type { TableFormat } from "./fields/with-fields.ts";
export type { ParquetOutputOptions } from "./parquet/output.ts";
/** Input formats. */
export * as read from "./read.ts";
export type { SequenceFileOptions } from "./sequence-file/output.ts";
export { escapeFormula, unescapeFormula } from "./text/csv-formulas.ts";
export type { CsvOutputOptions } from "./text/csv-output.ts";
export type { CsvLayout, CsvRowsFormat, RawRow } from "./text/csv-row-view.ts";
export type { CsvOptions, CsvRow, CsvRowsOptions } from "./text/csv-settings.ts";
export type { JsonFieldOptions } from "./text/json.ts";
export type { JsonlOptions } from "./text/jsonl.ts";
export type { KeyValueOptions } from "./text/key-value.ts";
export type { LineOptions } from "./text/lines.ts";
export type { XmlOptions } from "./text/xml.ts";
export type { XmlElement } from "./text/xml-element.ts";
/** Output formats. */
export * as write from "./write.ts";
