// The formats of tables, and how a file's name tells them apart.
import { type FieldOptions, read, type TableFormat, UsageError } from "howdah";

export interface TableOptions extends FieldOptions {
  readonly element: string;
  readonly totals: "refuse" | "skip" | "keep";
}

const READERS = {
  csv: (options: TableOptions) => read.csv(options),
  tsv: (options: TableOptions) => read.csv({ ...options, separator: "\t" }),
  jsonl: (options: TableOptions) => read.jsonl(options),
  json: (options: TableOptions) => read.json(options),
  // Only a suffix chooses this. Many a .json file is JSON Lines.
  anyJson: (options: TableOptions) => read.json({ ...options, detectLines: true }),
  xml: (options: TableOptions) => read.xml(options),
  parquet: (options: TableOptions) => read.parquet(options),
  avro: (options: TableOptions) => read.avro(options),
} as const;

export type Format = keyof typeof READERS;
export const FORMATS = Object.keys(READERS).filter((name) => name !== "anyJson") as Format[];

const SUFFIXES: Readonly<Record<string, Format>> = {
  csv: "csv",
  // The reader finds the separator, whatever the name promises.
  tsv: "csv",
  tab: "csv",
  jsonl: "jsonl",
  ndjson: "jsonl",
  json: "anyJson",
  xml: "xml",
  parquet: "parquet",
  avro: "avro",
};

const SUFFIX = new RegExp(`^.*\\.(${Object.keys(SUFFIXES).join("|")})(\\.\\w+)?$`, "is");

/** By the last suffix, or by the one before a suffix such as `.gz`. */
export function formatOf(file: string): Format {
  const suffix = SUFFIX.exec(file)?.[1];
  if (suffix) return SUFFIXES[suffix.toLowerCase()]!;
  const what = file === "-" ? "standard input" : file;
  throw new UsageError(`cannot tell the format of ${what} from its name. Add --format ${FORMATS.join("|")}`);
}

export function readerOf(format: Format, options: TableOptions): TableFormat<Record<string, unknown>> {
  return READERS[format](options);
}
