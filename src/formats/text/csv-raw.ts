// The rows of CSV as they are written, for jobs that move rows about and look at few of their cells.

import type { CsvRowsFormat } from "./csv-row-view.ts";
import type { CsvRowsOptions } from "./csv-settings.ts";

/** The rows that `read.csv` would give, each with its byte offset. No string is made until one is asked for. */
export function csvRows(options: CsvRowsOptions = {}): CsvRowsFormat {
  // Sort and its like mostly read lines, and start sooner without the code for CSV.
  const load = async () => (await import("./csv-row-view.ts")).rowViews(options);
  return {
    textual: true,
    splits: async (...call) => (await load()).splits!(...call),
    layoutOf: async (...call) => (await load()).layoutOf(...call),
    async *read(...call) {
      yield* (await load()).read(...call);
    },
  };
}
