import type { Configuration } from "../../job/configuration.ts";
import type { InputFile, InputFormat } from "../../job/input-format.ts";
import type { Converter } from "./converter.ts";

/** What `withFields` must know of a format. */
export interface RecordSource<Detail> {
  /** Reads whole records, whose numbers have lost no digits. */
  readonly format: InputFormat<number, unknown, Detail>;
  /** For records that are not plain objects of cells already. */
  readonly cellsOf?: (record: unknown) => unknown;
  /** Whether all cells are text. */
  readonly isText?: boolean;
  /** The columns of every row, in order, if the file says what they are. */
  namesOf?(detail: Detail): readonly (string | null)[];
  /** Whether the file hints at decimal commas. */
  doubtsPoint?(detail: Detail): boolean;
  /** What to do about a column that is not there. */
  readonly advice?: string;
  /** May throw for a file without records. */
  refuseEmpty?(file: InputFile, conf: Configuration): void;
  /** Reads a split of `format` as rows, if there is a quicker way than to convert whole records. */
  scanned?(converter: Converter): Pick<InputFormat<number, unknown, Detail>, "read">;
}
