import { csv } from "./csv.ts";
import { csv as csvOutput } from "./csv-output.ts";
import { csvRows } from "./csv-raw.ts";
import { json } from "./json.ts";
import { jsonl } from "./jsonl.ts";
import { jsonl as jsonlOutput } from "./jsonl-output.ts";
import { keyValue } from "./key-value.ts";
import { lineBytes, lines } from "./lines.ts";
import { nLines } from "./n-lines.ts";
import { nothing } from "./null-output.ts";
import { text } from "./text-output.ts";
import { wholeFile } from "./whole-file.ts";
import { xml } from "./xml.ts";

export type { CsvOutputOptions } from "./csv-output.ts";
export type { CsvLayout, CsvRowsFormat, RawRow } from "./csv-raw.ts";
export type { CsvOptions, CsvRow, CsvRowsOptions } from "./csv-settings.ts";
export type { JsonFieldOptions } from "./json.ts";
export type { JsonlOptions } from "./jsonl.ts";
export type { KeyValueOptions } from "./key-value.ts";
export type { LineOptions } from "./lines.ts";
export type { XmlOptions } from "./xml.ts";
export type { XmlElement } from "./xml-element.ts";

export const textReaders = { lines, lineBytes, nLines, keyValue, wholeFile, json, jsonl, csv, csvRows, xml } as const;
export const textWriters = { text, jsonl: jsonlOutput, csv: csvOutput, null: nothing } as const;
