import type { InputFile, Split } from "../job/input-format.ts";
import type { Source } from "./plan.ts";

export interface FileSplit {
  readonly file: InputFile;
  readonly split: Split;
}

/** What one map task reads. */
export interface MapInput {
  /** Set if another process sends the records, which would fail if they were not all read. */
  readonly isPiped?: boolean;
  readonly source: Source;
  readonly splits: readonly FileSplit[];
  /** Set if the splits are plain UTF-8 from a pipe, which gives them only once. */
  readonly readOnce?: boolean;
}
