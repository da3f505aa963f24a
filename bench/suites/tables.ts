// The typed reader and the built-in jobs on it, beside DuckDB. Each target is a floor.
import { type Plan, type Suite, target } from "../case.ts";
import { type Command, howdahRun, shell } from "../commands.ts";
import { type Event, events, users, weather } from "../distributions.ts";
import { type Input, type Inputs, MiB } from "../inputs.ts";
import { duckdb, GNU_SORT, plain, sqlString } from "../peers/index.ts";

const BUILT_IN = "Howdah, built-in";
const JOB_FILE = "Howdah, job file";
const HEADER = "id,user,at,score,text\n";
const ISO = "'%Y-%m-%dT%H:%M:%S.%gZ'";

const csvOf = (inputs: Inputs, mebibytes = 256): Input =>
  inputs.generate("events.csv", { bytes: mebibytes * MiB, head: HEADER }, () =>
    events((event) => Object.values(event).join(",")),
  );

const nested = ({ user, at, text, ...rest }: Event): string =>
  JSON.stringify({ ...rest, body: `"${text}"\n`, tags: text.split(" ", 2), meta: { at, by: { user } } });

const quoted = (event: Event): string =>
  Object.values({ ...event, text: event.text.replace(" ", '\n""').replace(" ", '"", ') })
    .map((cell) => `"${cell}"`)
    .join(",");

const minMaxCount = (from: string, user = '"user"', at = '"at"'): string =>
  `SELECT ${user}, strftime(min(${at}), ${ISO}), strftime(max(${at}), ${ISO}), count(*) FROM ${from} GROUP BY 1 ORDER BY 1`;

const aggregate = (path: string, by: string, agg: string): Command =>
  howdahRun("aggregate", "--by", by, "--agg", agg, path);

function contest({ bytes }: Input, command: Command, query: string, answer: Command, floor: number): Plan {
  const entrants = [{ name: BUILT_IN, command }, duckdb(query)];
  return { bytes, answer, entrants, targets: [target.faster(BUILT_IN, "DuckDB", floor)] };
}

const viewed = (plan: Plan, view: Command): Plan => ({
  ...plan,
  entrants: plan.entrants.map((entrant) => ({ ...entrant, view })),
});

const readCsv = (path: string): string => `read_csv(${sqlString(path)}, types = {'at': 'TIMESTAMP'})`;

function ofCsv(input: Input, floor: number): Plan {
  const command = aggregate(input.path, "user", "min:at,max:at,count");
  return contest(input, command, minMaxCount(readCsv(input.path)), plain("tables", input.path), floor);
}

export const tables: Suite = {
  events: {
    title: "Min, max and count by user, 256 MiB of JSON Lines, with fields",
    plan(inputs) {
      const input = inputs.events(256);
      const { path } = input;
      const query = minMaxCount(`read_ndjson(${sqlString(path)}, columns = {'user': 'BIGINT', 'at': 'TIMESTAMP'})`);
      const plan = contest(
        input,
        aggregate(path, "user", "min:at,max:at,count"),
        query,
        plain("min-max-count", path),
        1,
      );
      return {
        ...plan,
        entrants: [...plan.entrants, { name: JOB_FILE, command: howdahRun("bench/jobs/typed-min-max-count.ts", path) }],
        targets: [...plan.targets, target.faster(JOB_FILE, "DuckDB", 0.9)],
      };
    },
  },

  "events-csv": { title: "Min, max and count by user, 256 MiB of CSV", plan: (inputs) => ofCsv(csvOf(inputs), 1) },

  quoted: {
    title: "The same from fully quoted CSV with line breaks",
    plan: (inputs) =>
      ofCsv(
        inputs.generate("quoted.csv", { bytes: 256 * MiB, head: HEADER }, () => events(quoted)),
        0.8,
      ),
  },

  nested: {
    title: "The same from nested JSON with escapes",
    plan(inputs) {
      const input = inputs.generate("nested.jsonl", { bytes: 256 * MiB }, () => events(nested));
      const columns = `{meta: 'STRUCT("at" TIMESTAMP, "by" STRUCT("user" BIGINT))'}`;
      const query = minMaxCount(
        `read_ndjson(${sqlString(input.path)}, columns = ${columns})`,
        'meta."by"."user"',
        'meta."at"',
      );
      const command = aggregate(input.path, "meta.by.user", "min:meta.at,max:meta.at,count");
      return contest(input, command, query, plain("tables", input.path), 0.8);
    },
  },

  weather: {
    title: "Min, mean and max by station, 128 MiB of CSV",
    plan(inputs) {
      const input = inputs.generate("weather.csv", { bytes: 128 * MiB, head: "station,temp\n" }, weather);
      const query = `SELECT station, min(temp), avg(temp), max(temp) FROM read_csv(${sqlString(input.path)}) GROUP BY 1 ORDER BY 1`;
      const plan = contest(
        input,
        aggregate(input.path, "station", "min:temp,mean:temp,max:temp"),
        query,
        plain("weather", input.path),
        1,
      );
      // The two round a mean in their own ways.
      return viewed(plan, ["awk", "-F\t", '{ printf "%s\\t%.1f\\t%.6f\\t%.1f\\n", $1, $2, $3, $4 }']);
    },
  },

  median: {
    title: "The median id by score, 256 MiB of CSV",
    plan(inputs) {
      const input = csvOf(inputs);
      const query = `SELECT score, median(id) FROM ${readCsv(input.path)} GROUP BY 1 ORDER BY 1`;
      const plan = contest(input, aggregate(input.path, "score", "median:id"), query, plain("median", input.path), 0.6);
      return viewed(plan, ["sed", "s/\\.0$//"]);
    },
  },

  sort: {
    title: "Sort 256 MiB of CSV by a column of numbers",
    plan(inputs) {
      const input = csvOf(inputs);
      const query = `SELECT concat_ws(',', id, "user", "at", score, text) AS line
                     FROM read_csv(${sqlString(input.path)}, all_varchar = true) ORDER BY "user"::BIGINT, line`;
      const answer = shell(`tail -n +2 "$1" | ${GNU_SORT} -t, -k2,2n`, input.path);
      const plan = contest(input, howdahRun("sort", "--field", "user", "--numeric", input.path), query, answer, 1);
      return viewed(plan, ["grep", "-v", "^id,"]);
    },
  },

  join: {
    title: "Join 256 MiB of CSV with 16 MiB",
    plan(inputs) {
      const input = csvOf(inputs);
      const { path } = inputs.generate("users.csv", { bytes: 16 * MiB, head: "user,name,country\n" }, users);
      const table = (file: string): string => `read_csv(${sqlString(file)}, all_varchar = true)`;
      const query = `SELECT concat_ws(',', "user", id, "at", score, text, name, country)
                     FROM ${table(input.path)} a JOIN ${table(path)} b USING ("user") ORDER BY "user"`;
      const joined = `awk -F, -v OFS=, 'FNR == 1 { next } NR == FNR { user[$1] = $2 OFS $3; next }
                      $2 in user { print $2, $1, $3, $4, $5, user[$2] }' "$1" "$2" | ${GNU_SORT}`;
      const command = howdahRun("join", "--field", "user", `left=${input.path}`, `right=${path}`);
      const plan = contest(input, command, query, shell(joined, path, input.path), 1);
      return viewed(plan, shell(`grep -v '^user,' | ${GNU_SORT}`));
    },
  },
};
