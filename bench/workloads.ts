// The two jobs that several suites run, each on the file at `path`.
import { type Command, howdahRun, shell } from "./commands.ts";
import { GNU_SORT, sqlLines } from "./peers/index.ts";

export interface Workload {
  run(path: string, ...flags: string[]): Command;
  /** The same work for DuckDB, on text whose words have one space between them. */
  query(path: string): string;
  answer(path: string): Command;
}

export const WORDCOUNT: Workload = {
  run: (path, ...flags) => howdahRun("wordcount", ...flags, path),
  query: (path) => `SELECT word, count(*) FROM (SELECT unnest(string_split(line, ' ')) AS word FROM ${sqlLines(path)})
                    GROUP BY word ORDER BY word`,
  answer: (path) =>
    shell(`tr ' \\t\\f' '\\n' < "$1" | ${GNU_SORT} | uniq -c | awk 'NF > 1 { print $2 "\\t" $1 }'`, path),
};

export const SORT: Workload = {
  run: (path, ...flags) => howdahRun("sort", "--memory", "256m", ...flags, path),
  query: (path) => `SELECT line FROM ${sqlLines(path)} ORDER BY line`,
  answer: (path) => shell(`${GNU_SORT} "$1"`, path),
};
