// The input format of `aggregate`: a file in any of its formats, as rows that hold what the query needs.
//
// What a column holds is settled by its first value in the file, never in the split, so that every task agrees.
import {
  type Batch,
  type Configuration,
  type CsvRow,
  type InputFile,
  type InputFormat,
  RecordError,
  type Split,
  UsageError,
} from "howdah";
import { looksLikeTotals, TOTALS_ADVICE } from "../shared/totals.ts";
import { DATE, describeUnit, doubtAboutPoint, type Quantity, quantityOf, type Spelling } from "./quantities.ts";
import type { Column, Query } from "./query.ts";
import { type Cells, cellAt, cellsOf, type Format, formatOf, readerOf, spellingsOf } from "./records.ts";

export interface TableOptions extends Spelling {
  readonly format: Format | undefined;
  readonly element: string;
  /** Cells that count as empty, in small letters. */
  readonly missing: readonly string[];
  /** Whether a file may lack a column altogether. */
  readonly sparse: boolean;
  /** What to do with a row that looks like a spreadsheet's totals. By default it stops the job. */
  readonly totals: "skip" | "keep" | undefined;
}

/** An empty cell is null. */
export interface Row {
  readonly group: readonly (string | null)[];
  /** For the query's columns. */
  readonly cells: readonly (Quantity | string | null)[];
}

/** A column as one file has it. */
interface Finding extends Column {
  name: string;
  unit?: string;
  /** Whether `1.234` may have a point between thousands. */
  readonly doubtsPoint: boolean;
}

/** The group's columns, and then the query's. */
type Survey = readonly Finding[];

interface Detail {
  readonly inner?: unknown;
  readonly survey?: Survey;
}

/** A survey gives up after this many records that cannot be read. Map tasks report them. */
const MAX_UNREADABLE = 1000;
const MAX_NAMES_SHOWN = 50;
const TOP_BYTES = 4096;

const quoted = (text: unknown): string => JSON.stringify(`${text}`.slice(0, 80));

class Table {
  readonly format: Format;
  readonly reader: InputFormat<number, unknown>;

  constructor(
    readonly file: InputFile,
    readonly query: Query,
    readonly options: TableOptions,
    readonly conf: Configuration,
  ) {
    this.format = options.format ?? formatOf(file.name);
    this.reader = readerOf(this.format, options.element);
  }

  /** Reads until every column has been seen, and each that needs one has shown its unit: as a rule, one row. */
  async survey(splits: readonly Split[]): Promise<Survey> {
    const wanted = [...this.query.by.map((name): Column => ({ name, need: "text" })), ...this.query.columns];
    const guessesMark = !this.options.decimal && wanted.some(({ need }) => need !== "text");
    const doubtsPoint = guessesMark && this.format === "csv" && (await hasSemicolons(this.file));
    const findings: Finding[] = wanted.map((column) => ({ ...column, doubtsPoint }));
    const unseen = new Set(findings);
    const open = new Set(findings);
    const names = new Set<string>();
    let rows = 0;
    let unreadable = 0;
    for (const split of splits) {
      for await (const batch of this.reader.read(this.file, split, this.conf)) {
        for (let cells = this.#tryNext(batch); cells !== "end"; cells = this.#tryNext(batch)) {
          if (cells === "unreadable") {
            if (++unreadable > MAX_UNREADABLE) return findings;
            continue;
          }
          rows++;
          if (names.size <= MAX_NAMES_SHOWN) for (const name of Object.keys(cells)) names.add(name);
          for (const finding of open) {
            if (cellAt(cells, finding.name) === undefined) continue;
            if (unseen.delete(finding)) finding.name = this.#spelling(cells, finding.name);
            if (this.#settles(cells, finding)) open.delete(finding);
          }
          if (open.size === 0) return findings;
        }
        if (rows > 0 && unseen.size > 0 && this.#hasHeader && !this.options.sparse) this.#refuse(unseen, names);
      }
    }
    if (this.options.sparse || (rows === 0 && unreadable > 0)) return findings;
    if (rows > 0 && unseen.size > 0) this.#refuse(unseen, names);
    if (rows === 0 && this.format === "xml" && this.file.size > 0) {
      const advice = "Name the element of its rows with --element, or allow files without rows with --sparse";
      throw new UsageError(`${this.file.name} has no <${this.options.element}>. ${advice}`);
    }
    return findings;
  }

  get #hasHeader(): boolean {
    return this.format === "csv" || this.format === "tsv";
  }

  #tryNext(batch: Batch<number, unknown>): Cells | "unreadable" | "end" {
    try {
      return batch.next() ? (cellsOf(this.format, batch.value) ?? "unreadable") : "end";
    } catch (error) {
      if (error instanceof RecordError) return "unreadable";
      throw error;
    }
  }

  #spelling(cells: Cells, name: string): string {
    const spellings = spellingsOf(cells, name);
    if (spellings.length < 2) return spellings[0] ?? name;
    throw new UsageError(`${quoted(name)} could be ${spellings.map(quoted).join(" or ")} in ${this.file.name}`);
  }

  #settles(cells: Cells, finding: Finding): boolean {
    if (finding.need === "text") return true;
    const cell = this.#cell(cells, finding);
    if (cell === null) return false;
    const quantity = quantityOf(cell, this.options);
    if (typeof quantity === "string") return false;
    finding.unit = quantity.unit;
    return true;
  }

  #refuse(unseen: ReadonlySet<Finding>, names: ReadonlySet<string>): never {
    const [{ name }] = [...unseen] as [Finding];
    const shown = [...names].slice(0, MAX_NAMES_SHOWN).map(quoted).join(", ");
    const advice = this.#hasHeader
      ? "If there is a title above the header, add -D howdah.csv.skipLines=1; if no header, -D howdah.csv.columns=a,b,c"
      : "If only some files have it, add --sparse";
    const more = names.size > MAX_NAMES_SHOWN ? " and more" : "";
    throw new UsageError(`${this.file.name} has no column ${quoted(name)}. It has ${shown}${more}. ${advice}`);
  }

  #cell(cells: Cells, { name }: Finding): string | number | null {
    const cell = cellAt(cells, name) ?? "";
    if (typeof cell === "number") return this.options.missing.includes(`${cell}`) ? null : cell;
    const text = typeof cell === "string" ? cell.trim() : JSON.stringify(cell);
    const { missing } = this.options;
    return text === "" || (missing.length > 0 && missing.includes(text.toLowerCase())) ? null : text;
  }

  row({ value, offset }: Batch<number, unknown>, survey: Survey): Row | "totals" {
    const record = cellsOf(this.format, value);
    if (!record) {
      throw new RecordError("the line is no JSON object. `jq -c '.[]'` turns an array into lines", offset, value);
    }
    const { totals } = this.options;
    if (this.#hasHeader && totals !== "keep" && looksLikeTotals(Object.values(record as CsvRow))) {
      if (totals === "skip") return "totals";
      const reason = `the row looks like totals, which would count the other rows twice. ${TOTALS_ADVICE}`;
      throw new RecordError(reason, offset, record);
    }
    const group: (string | null)[] = [];
    const cells: Row["cells"][number][] = [];
    for (const finding of survey) {
      const cell = this.#cell(record, finding);
      if (group.length < this.query.by.length) {
        group.push(cell === null ? null : `${cell}`);
      } else if (cell === null || finding.need === "text") {
        cells.push(cell === null ? null : `${cell}`);
      } else {
        const doubt = finding.doubtsPoint && doubtAboutPoint(`${cell}`);
        const quantity = doubt || fitted(quantityOf(cell, this.options), finding);
        if (typeof quantity === "string") {
          throw new RecordError(`${quoted(cell)} in the column ${quoted(finding.name)} ${quantity}`, offset, record);
        }
        cells.push(quantity);
      }
    }
    return { group, cells };
  }
}

/** Spreadsheets part fields with semicolons where the decimal mark is a comma. */
async function hasSemicolons(file: InputFile): Promise<boolean> {
  let top = "";
  for await (const chunk of file.text()) {
    top += chunk.toString("latin1", 0, TOP_BYTES - top.length);
    if (top.length === TOP_BYTES) break;
  }
  // The header's names may hold commas, so it is the commonest separator on the first line that has any.
  const line = /^.*[,;\t|].*$/m.exec(top.replace(/"[^"]*"/g, ""))?.[0] ?? "";
  return line.includes(";") && line.split(";").length >= line.split(/[,\t|]/).length;
}

/** A string says what is wrong. */
function fitted(quantity: Quantity | string, { need, unit }: Finding): Quantity | string {
  if (typeof quantity === "string") return quantity;
  if (need === "numbers" && quantity.unit === DATE) return "is a date, and sum, stddev and variance take numbers";
  if (unit === undefined || unit === quantity.unit) return quantity;
  const advice = "If it stands for no value, list it in --missing; to leave such rows out, add --skip-bad N";
  return `is ${describeUnit(quantity.unit)}, but the column starts with ${describeUnit(unit)}. ${advice}`;
}

class Rows implements Batch<number, Row | "totals"> {
  key = 0;
  value!: Row | "totals";

  constructor(
    readonly records: Batch<number, unknown>,
    readonly table: Table,
    readonly survey: Survey,
  ) {}

  get offset(): number | undefined {
    return this.records.offset;
  }

  next(): boolean {
    if (!this.records.next()) return false;
    this.key = this.records.key;
    this.value = this.table.row(this.records, this.survey);
    return true;
  }
}

export function tableFormat(query: Query, options: TableOptions): InputFormat<number, Row | "totals", Detail> {
  return {
    textual: true,
    async splits(file, proposed, conf) {
      // A file that is no text at all says so here, before its suffix is judged.
      for await (const _chunk of file.text()) break;
      const table = new Table(file, query, options, conf);
      const splits = (await table.reader.splits?.(file, proposed, conf)) ?? proposed;
      // A file of one split is surveyed by its task, so that many small files are not all read by one thread.
      const survey = splits.length > 1 ? await table.survey(splits) : undefined;
      return splits.map((split) => ({ ...split, detail: { inner: split.detail, survey } }));
    },
    async *read(file, { start, end, detail }, conf) {
      const table = new Table(file, query, options, conf);
      const split = { start, end, detail: detail?.inner };
      const survey = detail?.survey ?? (await table.survey([split]));
      for await (const records of table.reader.read(file, split, conf)) yield new Rows(records, table, survey);
    },
  };
}
