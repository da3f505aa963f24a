// The members of `read`. As a module's exports, each can be left out of a built-in job that does not use it.
export { readAvro as avro } from "./avro/input.ts";
export { readParquet as parquet } from "./parquet/input.ts";
export { readSequenceFile as sequenceFile } from "./sequence-file/input.ts";
export { csv } from "./text/csv.ts";
export { csvRows } from "./text/csv-raw.ts";
export { json } from "./text/json.ts";
export { jsonl } from "./text/jsonl.ts";
export { keyValue } from "./text/key-value.ts";
export { lineBytes, lines } from "./text/lines.ts";
export { nLines } from "./text/n-lines.ts";
export { wholeFile } from "./text/whole-file.ts";
export { xml } from "./text/xml.ts";
