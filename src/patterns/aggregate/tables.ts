// The input of `aggregate`: each file in its own format.
import { type Configuration, type InputFile, type InputFormat, RecordError, type TableFormat } from "howdah";
import { type Format, formatOf, readerOf, type TableOptions } from "../shared/formats.ts";
import { continuing, type LaterParts } from "../shared/parts.ts";

export type Row = Record<string, unknown>;

const SAMPLE_ROWS = 100;

export class Tables implements TableFormat<Row> {
  readonly textual = true;

  constructor(
    readonly format: Format | undefined,
    readonly options: TableOptions,
    readonly laterParts: LaterParts = {},
  ) {}

  async #readerOf(file: InputFile): Promise<TableFormat<Row>> {
    try {
      return readerOf(this.format ?? formatOf(file.name), { ...this.options, ...continuing(this.laterParts, file) });
    } catch (error) {
      // A file that is no text at all says so here, which is more use than to hear of its suffix.
      for await (const _chunk of file.text()) break;
      throw error;
    }
  }

  async unitsIn(file: InputFile, conf: Configuration): ReturnType<TableFormat<Row>["unitsIn"]> {
    return (await this.#readerOf(file)).unitsIn(file, conf);
  }

  async splits(...call: Parameters<NonNullable<InputFormat<number, Row>["splits"]>>) {
    return (await this.#readerOf(call[0])).splits!(...call);
  }

  async *read(...call: Parameters<InputFormat<number, Row>["read"]>) {
    yield* (await this.#readerOf(call[0])).read(...call);
  }

  /** The first rows of a file, up to a bad one. */
  async sample(file: InputFile, conf: Configuration): Promise<Row[]> {
    const rows: Row[] = [];
    try {
      const [split] = await this.splits(file, [{ start: 0, end: file.seekable ? file.size : Infinity }], conf);
      for await (const batch of split ? this.read(file, split, conf) : []) {
        while (batch.next()) if (rows.push(batch.value) === SAMPLE_ROWS) return rows;
      }
    } catch (error) {
      if (!(error instanceof RecordError)) throw error;
    }
    return rows;
  }
}
