import type { InputFile, Split } from "../job/input-format.ts";
import type { Source } from "./plan.ts";

export interface FileSplit {
  readonly file: InputFile;
  readonly split: Split;
}

/** What one map task reads. */
export interface MapInput {
  readonly source: Source;
  readonly splits: readonly FileSplit[];
  /** Set if the splits are plain UTF-8 from a pipe, which gives them only once. */
  readonly readOnce?: boolean;
}
