// The syntax of CSV: where a row ends, and what its fields are.
import { preview, RecordError, UsageError } from "../../errors.ts";
import { recordLine } from "./csv-quoting.ts";
import { type Framer, NO_RECORD, type RecordParser } from "./framing.ts";
import { optionOf } from "./settings.ts";

export interface Dialect {
  readonly separator: string;
  /** Whether a field may stand in double quotes. */
  readonly quotes: boolean;
  /** Whether spaces before a field are padding, as in `a, "b, c"`. */
  readonly padded: boolean;
}

export const csvOption = (name: string, example: string): string => optionOf("csv", name, example);

const PLAIN_QUOTES = `If quotes are plain text in this file, turn off ${csvOption("quotes", "false")}`;

/** A row ends at LF, CR or CRLF outside quotes. Only a quote at the start of a field opens them. */
export function rowFramer({ separator, quotes, padded }: Dialect): Framer {
  const separatorBytes = Buffer.from(separator).toString("latin1");
  return {
    runaway: "Is a closing quote missing?",
    frame(text, _offset, spans, last) {
      const find = (character: string, from: number): number => {
        const found = text.indexOf(character, from);
        return found < 0 ? text.length : found;
      };
      let start = 0;
      let feed = -1;
      let carriageReturn = -1;
      let quote = quotes ? -1 : text.length;
      for (let at = 0; at < text.length; ) {
        if (feed < at) feed = find("\n", at);
        if (carriageReturn < at) carriageReturn = find("\r", at);
        if (quote < at) quote = find('"', at);
        const end = Math.min(feed, carriageReturn);
        if (quote < end) {
          at = quote + 1;
          let field = quote;
          while (padded && text[field - 1] === " ") field--;
          if (field > start && !text.endsWith(separatorBytes, field)) continue;
          at = find('"', at) + 1;
          while (text[at] === '"') at = find('"', at + 1) + 1;
        } else if (end < text.length) {
          if (end > start) spans.push(start, end);
          start = at = end + 1;
        } else {
          break;
        }
      }
      if (!last) return start;
      if (start < text.length) spans.push(start, text.length);
      return text.length;
    },
  };
}

/** Cuts a row into fields. A row of nothing but separators and spaces is no record, unless write.csv quoted it. */
export async function fieldParser({ separator, quotes, padded }: Dialect): Promise<RecordParser<string[]>> {
  const { default: Papa } = await import("papaparse");
  const parser = new Papa.Parser({ delimiter: separator, newline: "\n" });
  // Matches at the start of each field. It takes in a quoted field, so that separators inside are passed over.
  const padding = new RegExp(
    `(?<=^|\\u{${separator.codePointAt(0)!.toString(16)}}) *${quotes ? '("[^"]*(?:""[^"]*)*")?' : "()"}`,
    "gu",
  );

  function unquote(row: string, offset: number): string[] {
    const { data, errors } = parser.parse(`${row}\n`, 0, true);
    if (errors.length === 0 && data.length === 1) return data[0];
    const reason =
      errors.length === 0 ? "a quote is never closed" : 'text follows a closing quote; write "" for a quote';
    throw new RecordError(`${reason}. ${PLAIN_QUOTES}`, offset, row);
  }

  return (text, offset) => {
    const row = padded ? text.replace(padding, "$1") : text;
    const fields = quotes && row.includes('"') ? unquote(row, offset) : row.split(separator);
    return fields.every(isBlank) && row !== recordLine(fields, separator) ? NO_RECORD : fields;
  };
}

export const isBlank = (field: string): boolean => field.trim() === "";

export function checkSeparator(separator: string): string {
  if (/^[^"\r\n\ufeff]$/u.test(separator)) return separator;
  throw new UsageError(`a CSV separator is one character, and no quote or line break: not ${preview(separator)}`);
}
