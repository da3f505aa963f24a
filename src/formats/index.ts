import { readSequenceFile } from "./sequence-file/input.ts";
import { writeSequenceFile } from "./sequence-file/output.ts";
import { textReaders, textWriters } from "./text/index.ts";

export type { Field, FieldOptions, FieldSpecs, RowOf } from "./fields/fields.ts";
export type { TableFormat } from "./fields/with-fields.ts";
export type { SequenceFileOptions } from "./sequence-file/output.ts";
export { escapeFormula, unescapeFormula } from "./text/csv-formulas.ts";
export type * from "./text/index.ts";

/** Input formats. */
export const read = { ...textReaders, sequenceFile: readSequenceFile } as const;

/** Output formats. */
export const write = { ...textWriters, sequenceFile: writeSequenceFile } as const;
