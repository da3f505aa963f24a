// What a user should hear of although the job succeeds. Tasks count it, since counters reach the end of a run from
// every thread, and from tasks that --resume takes over.
import { escapeControlChars } from "../errors.ts";
import type { CounterValues } from "../job/counters.ts";
import { KiB } from "../sizes.ts";

/** Linux starts no program that has a longer variable, as a long list of inputs would be. */
export const MAX_VARIABLE_BYTES = 127 * KiB;

/** A group with a counter for each setting. */
export const OMITTED_SETTINGS = "Programs run without the setting";

export const MISPLACED_RECORDS = ["Combiner", "Records whose new key belongs to another reducer"] as const;

export function warningsIn(counters: CounterValues): string[] {
  const [group, name] = MISPLACED_RECORDS;
  const warnings = Object.keys(counters[OMITTED_SETTINGS] ?? {}).map(
    (key) =>
      `${escapeControlChars(key)} is over ${MAX_VARIABLE_BYTES / KiB} KiB, so it was left out of the programs' environment. ` +
      "If they need it, pass it in a file with -files",
  );
  if (counters[group]?.[name]) {
    warnings.push(
      "the combiner changed keys. As in Hadoop, their records went to the reducers of the old keys, so one key may " +
        "be in several parts. Change keys in the mapper, or use -numReduceTasks 1",
    );
  }
  return warnings;
}
