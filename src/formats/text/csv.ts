import { preview, RecordError, UsageError } from "../../errors.ts";
import type { Configuration } from "../../job/configuration.ts";
import type { InputFormat } from "../../job/input-format.ts";
import { recordLimit } from "../record-limit.ts";
import { unescapeFormula } from "./csv-formulas.ts";
import { IF_TITLE, isQuotedAsRecord, type Layout, layoutOf, NAME_SEPARATOR, nameIn } from "./csv-layout.ts";
import { checkSeparator, csvOption, fieldParser, isBlank, rowFramer } from "./csv-rows.ts";
import { FramedBatch, framedBlocks, framedSplits, NO_RECORD, type RecordParser } from "./framing.ts";
import { type Schema, validated } from "./schema.ts";
import { getCharacters, oneOf, wholeNumber } from "./settings.ts";
import { textRange } from "./text-range.ts";

const REPEATED_HEADERS = ["refuse", "skip", "keep"] as const;

/** Fields by the names of their columns. */
export type CsvRow = Record<string, string>;

export interface CsvOptions<T = CsvRow> {
  /** Checks each row, and gives it its type. Every field reaches it as a string. */
  readonly schema?: Schema<T>;
  /** By default a comma, tab, semicolon or bar, whichever divides the header. */
  readonly separator?: string;
  /** False if double quotes are plain text, as in many TSV files. */
  readonly quotes?: boolean;
  /** Whether spaces before a field are dropped. By default they are if the header has one after every separator. */
  readonly padded?: boolean;
  /** Lines to pass over at the top of each file, such as a title. */
  readonly skipLines?: number;
  /** The names of the columns, for a file without a header. */
  readonly columns?: readonly string[];
  /** Says that a first row of nothing but numbers or dates is the header. By default it is refused. */
  readonly numericHeader?: boolean;
  /** Whether to fill short rows with empty fields, and drop the fields that have no column. */
  readonly ragged?: boolean;
  /** What to do with a row that equals the header, as in files that were joined. "refuse" by default. */
  readonly repeatedHeaders?: (typeof REPEATED_HEADERS)[number];
  /** False to keep the `'` that write.csv puts before text that starts like a formula. */
  readonly unescapeFormulas?: boolean;
}

/** The rows of a CSV or TSV file, each with its byte offset. */
export function csv<T = CsvRow>(given: Schema<T> | CsvOptions<T> = {}): InputFormat<number, T> {
  const options: CsvOptions<T> = "~standard" in given ? { schema: given } : given;
  const format: InputFormat<number, T, Layout> = {
    textual: true,
    async splits(file, proposed, conf) {
      const settings = settingsOf(options, conf);
      const layout = await layoutOf(file, settings);
      const framer = rowFramer(layout);
      return framedSplits(file, proposed, { from: layout.from, framer, limit: settings.limit, detail: () => layout });
    },
    async *read(file, split, conf) {
      const layout = split.detail!;
      const settings = settingsOf(options, conf);
      const parse = rowParser(await fieldParser(layout), layout, settings, options.schema);
      const start = Math.max(split.start, layout.from);
      const blocks = framedBlocks(textRange(file, start, split.end), start, rowFramer(layout), settings.limit);
      for await (const block of blocks) yield new FramedBatch(block, settings.limit, parse);
    },
  };
  return format;
}

function settingsOf(options: CsvOptions<unknown>, conf: Configuration) {
  const separator = getCharacters(conf, "howdah.csv.separator") ?? options.separator;
  const listed = conf.get("howdah.csv.columns")?.split(",");
  const columns = listed?.map((name) => name.trim()) ?? options.columns;
  if (columns && new Set(columns).size < columns.length) throw new UsageError(`columns repeat in ${preview(columns)}`);
  const repeatedHeaders = conf.get("howdah.csv.repeatedHeaders") ?? options.repeatedHeaders ?? "refuse";
  return {
    separator: separator === undefined ? undefined : checkSeparator(separator),
    quotes: conf.getBoolean("howdah.csv.quotes") ?? options.quotes ?? true,
    padded: conf.getBoolean("howdah.csv.padded") ?? options.padded,
    skipLines: wholeNumber("skipLines", conf.getNumber("howdah.csv.skipLines") ?? options.skipLines ?? 0, 0),
    columns,
    numericHeader: conf.getBoolean("howdah.csv.numericHeader") ?? options.numericHeader ?? false,
    ragged: conf.getBoolean("howdah.csv.ragged") ?? options.ragged ?? false,
    repeatedHeaders: oneOf("repeatedHeaders", repeatedHeaders, REPEATED_HEADERS),
    unescapeFormulas: conf.getBoolean("howdah.csv.unescapeFormulas") ?? options.unescapeFormulas ?? true,
    limit: recordLimit(conf),
  };
}

function rowParser<T>(
  fieldsOf: RecordParser<string[]>,
  { names, separator, header }: Layout,
  settings: ReturnType<typeof settingsOf>,
  schema: Schema<T> | undefined,
): RecordParser<T> {
  const { ragged, repeatedHeaders, unescapeFormulas } = settings;
  // A copy has every column as a property of its own, so assigning to `__proto__` is as safe as to any other.
  const blank: CsvRow = Object.fromEntries(names.filter((name) => name !== null).map((name) => [name, ""]));
  const leastFields = names.findLastIndex((name) => name !== null) + 1;
  const findsHeaders = repeatedHeaders !== "keep" && leastFields > 1;
  const isHeader = (fields: string[]): boolean =>
    names.every((name, i) => (name ?? "") === nameIn(fields[i] ?? "", settings));

  return (text, offset) => {
    const fields = fieldsOf(text, offset);
    if (fields === NO_RECORD) return NO_RECORD;
    if (findsHeaders && isHeader(fields) && !isQuotedAsRecord(text, fields, separator, header)) {
      if (repeatedHeaders === "skip") return NO_RECORD;
      const option = csvOption("repeatedHeaders", "skip");
      throw new RecordError(`the row repeats the header. Skip or keep such rows with ${option}`, offset, text);
    }
    if (!ragged && (fields.length > names.length || fields.length < leastFields)) {
      throw new RecordError(wrongWidth(fields.length, leastFields, separator), offset, text);
    }
    const row = { ...blank };
    for (let i = 0; i < names.length && i < fields.length; i++) {
      const name = names[i] as string | null;
      if (name !== null) row[name] = unescapeFormulas ? unescapeFormula(fields[i]!) : fields[i]!;
      else if (!ragged && !isBlank(fields[i]!)) throw new RecordError(unnamedColumn(i), offset, text);
    }
    return schema ? validated(schema, row, offset) : (row as T);
  };
}

function wrongWidth(fields: number, columns: number, separator: string): string {
  const ragged = csvOption("ragged", "true");
  // In a lone column the separator is likelier a decimal comma, and dropping what follows would change the number.
  const otherwise =
    columns === 1
      ? `name a separator that the file lacks with ${NAME_SEPARATOR}`
      : `drop the extra fields with ${ragged}`;
  const advice =
    fields > columns
      ? `Quote any field that holds ${preview(separator)}, or ${otherwise}`
      : `The file may be cut short; if not, fill short rows with ${ragged}`;
  const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;
  return `the row has ${count(fields, "field")} for ${count(columns, "column")}. ${advice}. ${IF_TITLE}`;
}

function unnamedColumn(index: number): string {
  return (
    `column ${index + 1} has a value but no name in the header. ${IF_TITLE}. ` +
    `To drop such values, use ${csvOption("ragged", "true")}`
  );
}
