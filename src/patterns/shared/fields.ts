// The fields of delimited lines. Text here is Latin-1, a character for each byte, so any encoding passes through.
import { escapeFormula, param, UsageError, unescapeFormula, ValueError } from "howdah";
import { parseDecimal, sortable } from "./decimal.ts";
import { looksLikeTotals, TOTALS_WORD } from "./totals.ts";

export const separatorParam = param.string({
  optional: true,
  description: 'Between fields; " " means any run of blanks (default: a comma in .csv files, or else a tab)',
});

export function checkField(flag: string, field: number | undefined): void {
  if (field !== undefined && field < 1) throw new UsageError(`${flag} counts from 1, so it cannot be ${field}`);
}

export function checkSeparator(separator: string | undefined): void {
  if (separator === "" || separator?.includes("\n")) throw new UsageError("--separator must be text within a line");
}

export function isBlank(text: string): boolean {
  return /^[ \t]*$/.test(text);
}

/** For a message. */
export function shown(text: string): string {
  return JSON.stringify(Buffer.from(text.slice(0, 60), "latin1").toString());
}

/** A line with what `Fields.rank` gives for it. */
export interface Ranked {
  rank: string;
  line: Uint8Array;
}

export class Fields {
  readonly separator: string;
  /** Whether double quotes can hold a separator, as in CSV. */
  readonly #quotes: boolean;
  /** Whether the separator is a comma only because of the files' names. */
  readonly #assumesCommas: boolean;

  constructor(
    given: string | undefined,
    readonly files: readonly string[],
    otherwise = "\t",
  ) {
    const usual = files.every((file) => /\.csv(\.\w+)?$/i.test(file)) ? "," : otherwise;
    this.separator = Buffer.from(given === "\\t" ? "\t" : (given ?? usual)).toString("latin1");
    this.#quotes = this.separator === "," || this.separator === ";";
    this.#assumesCommas = given === undefined && usual === ",";
  }

  /** The fields as they are written, quotes included. */
  split(line: string, offset: number): string[] {
    if (offset === 0 && /\r[^\r]/.test(line)) {
      throw new ValueError(`the file's lines end with CR alone. Add -D 'textinputformat.record.delimiter=\\r'`);
    }
    const fields = this.#cut(line);
    // Where semicolons part the fields, commas are decimal marks, and `Oslo;1,5` would have the number 5.
    const other = this.#assumesCommas && /^(?:"(?:[^"]|"")*"|[^"\t;]*)([\t;])/.exec(fields[0]!);
    if (!other) return fields;
    throw new ValueError(`the line has ${shown(other[1]!)} before any comma. Name the inputs' --separator`);
  }

  #cut(line: string): string[] {
    if (this.separator === " ") return line.match(/[^ \t]+/g) ?? [];
    if (!this.#quotes || !line.includes('"')) return line.split(this.separator);
    const fields: string[] = [];
    for (let start = 0; start <= line.length; ) {
      let first = start;
      while (line[first] === " ") first++;
      const next = line.indexOf(this.separator, line[first] === '"' ? closingQuote(line, first) : start);
      const end = next < 0 ? line.length : next;
      fields.push(line.slice(start, end));
      start = end + 1;
    }
    return fields;
  }

  /** What field `number` says, counting from 1. */
  pick(fields: readonly string[], number: number): string {
    const field = fields[number - 1];
    if (field === undefined) {
      const advice = "Name another with --separator, or leave such lines out with --skip-bad N";
      throw new ValueError(`the line has no field ${number}, if ${shown(this.separator)} is the separator. ${advice}`);
    }
    const inside = this.#quotes && field.includes('"') ? /^ *"(.*)" *$/s.exec(field)?.[1] : undefined;
    const text = inside?.replaceAll('""', '"') ?? field;
    return this.#quotes && text.startsWith("'") ? asUtf8(unescapeFormula, text) : text;
  }

  /** Whether the line is a spreadsheet's row of totals. Elsewhere, as in word counts, "total" is a word like any other. */
  areTotals(offset: number, line: string, file: string): boolean {
    if (!TOTALS_WORD.test(line) || !(this.#quotes || /\.(csv|tsv|tab)(\.\w+)?$/i.test(file))) return false;
    const fields = this.split(line, offset);
    return looksLikeTotals(fields.map((_, i) => Buffer.from(this.pick(fields, i + 1), "latin1").toString()));
  }

  /** Text that sorts as the line's field does. It is empty for an empty field and for a blank line. */
  rank(offset: number, line: string, number: number, numeric: boolean): string {
    const field = isBlank(line) ? "" : this.pick(this.split(line, offset), number);
    return numeric ? numberRank(field.trim()) : field;
  }

  /** The field that says `text`. */
  quote(plain: string): string {
    const text = this.#quotes && /^[^\w]/.test(plain) ? asUtf8(escapeFormula, plain) : plain;
    const needsQuotes = this.#quotes && (text.includes(this.separator) || /^ *"/.test(text));
    return needsQuotes ? `"${text.replaceAll('"', '""')}"` : text;
  }
}

/** Adds or takes away an apostrophe, as `change` does to the decoded text. */
function asUtf8(change: (text: string) => string, bytes: string): string {
  const text = Buffer.from(bytes, "latin1").toString();
  const growth = change(text).length - text.length;
  return growth > 0 ? `'${bytes}` : bytes.slice(-growth);
}

function closingQuote(line: string, opening: number): number {
  let at = line.indexOf('"', opening + 1);
  while (at >= 0 && line[at + 1] === '"') at = line.indexOf('"', at + 2);
  if (at >= 0) return at;
  throw new ValueError("a quoted field does not end on its line. This job reads lines; read.csv() reads such rows");
}

function numberRank(field: string): string {
  if (field === "") return "";
  const number = parseDecimal(field);
  if (number) return sortable(number);
  const advice = "Check --field and --separator. --header keeps a first line apart, and --skip-bad N leaves others out";
  throw new ValueError(`${shown(field)} is not a number such as 12, -0.5 or 1e9. ${advice}`);
}
