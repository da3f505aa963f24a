// The typed reader and the built-in jobs on it, beside DuckDB. Each target for speed is a floor.
import { type Case, type Entrant, type Plan, type Suite, target } from "../case.ts";
import { type Command, howdahRun, shell } from "../commands.ts";
import { type Event, events, weather, XML_ROOT, xmlRow } from "../distributions.ts";
import { derive, type Input, type Inputs, MiB } from "../inputs.ts";
import { duckdb, GNU_SORT, inDuckdb, plain, python, sqlString } from "../peers/index.ts";
import { inProject } from "../settings.ts";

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

const byUser = (path: string): Command => aggregate(path, "user", "min:at,max:at,count");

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
  return contest(input, byUser(input.path), minMaxCount(readCsv(input.path)), plain("tables", input.path), floor);
}

function ofJsonl(input: Input): Plan {
  const { path } = input;
  const query = minMaxCount(`read_ndjson(${sqlString(path)}, columns = {'user': 'BIGINT', 'at': 'TIMESTAMP'})`);
  return contest(input, byUser(path), query, plain("min-max-count", path), 1);
}

function median(input: Input): Plan {
  const query = `SELECT score, median(id) FROM ${readCsv(input.path)} GROUP BY 1 ORDER BY 1`;
  const plan = contest(input, aggregate(input.path, "score", "median:id"), query, plain("median", input.path), 0.6);
  return viewed(plan, ["sed", "s/\\.0$//"]);
}

function sorted(input: Input): Plan {
  const query = `SELECT concat_ws(',', id, "user", "at", score, text) AS line
                 FROM read_csv(${sqlString(input.path)}, all_varchar = true) ORDER BY "user"::BIGINT, line`;
  const answer = shell(`tail -n +2 "$1" | ${GNU_SORT} -t, -k2,2n`, input.path);
  const plan = contest(input, howdahRun("sort", "--field", "user", "--numeric", input.path), query, answer, 1);
  return viewed(plan, ["grep", "-v", "^id,"]);
}

function joined(input: Input, { path }: Input): Plan {
  const table = (file: string): string => `read_csv(${sqlString(file)}, all_varchar = true)`;
  const query = `SELECT concat_ws(',', "user", id, "at", score, text, name, country)
                 FROM ${table(input.path)} a JOIN ${table(path)} b USING ("user") ORDER BY "user"`;
  const script = `awk -F, -v OFS=, 'FNR == 1 { next } NR == FNR { user[$1] = $2 OFS $3; next }
                  $2 in user { print $2, $1, $3, $4, $5, user[$2] }' "$1" "$2" | ${GNU_SORT}`;
  const command = howdahRun("join", "--field", "user", `left=${input.path}`, `right=${path}`);
  const plan = contest(input, command, query, shell(script, path, input.path), 1);
  return viewed(plan, shell(`grep -v '^user,' | ${GNU_SORT}`));
}

/** Howdah's part of a contest, at two sizes. With the default budget the peak would only show how much of it was used. */
function flatMemory(work: string, contestOf: (inputs: Inputs, mebibytes: number) => Plan): Case {
  return {
    title: `${work}, 64 MiB and ten times as much, with --memory 64m`,
    plan(inputs) {
      const entrant = (name: string, mebibytes: number): Entrant => {
        const { bytes, answer, entrants } = contestOf(inputs, mebibytes);
        const { command, view } = entrants[0]!;
        return { name, command: [...(command as Command), "--memory", "64m"], bytes, answer, view };
      };
      const entrants = [entrant("Small", 64), entrant("Ten times", 640)];
      return { entrants, targets: [target.peakBeside("Ten times", "Small", 1.5)] };
    },
  };
}

export const tables: Suite = {
  events: {
    title: "Min, max and count by user, 256 MiB of JSON Lines, with fields",
    plan(inputs) {
      const input = inputs.events(256);
      const plan = ofJsonl(input);
      return {
        ...plan,
        entrants: [
          ...plan.entrants,
          { name: JOB_FILE, command: howdahRun("bench/jobs/typed-min-max-count.ts", input.path) },
        ],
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

  parquet: {
    title: "Min, max and count by user, those 256 MiB of CSV as DuckDB writes them in Parquet",
    plan(inputs) {
      const csv = csvOf(inputs);
      const { path, bytes } = derive(csv, ".parquet", (from, to) =>
        inDuckdb(`COPY (FROM ${readCsv(from)}) TO ${sqlString(to)} (FORMAT parquet)`),
      );
      const entrants = [
        { name: BUILT_IN, command: byUser(path) },
        duckdb(minMaxCount(`read_parquet(${sqlString(path)})`)),
      ];
      return { bytes, answer: plain("tables", csv.path), entrants, targets: [] };
    },
  },

  xml: {
    title: "Min, max and count by user, 256 MiB of XML",
    plan(inputs) {
      const { path, bytes } = inputs.generate("events.xml", { bytes: 256 * MiB, ...XML_ROOT }, () => events(xmlRow));
      const script = (): Command => [python(), inProject("bench/peers/python/min_max_count.py"), path];
      const entrants: Entrant[] = [
        { name: BUILT_IN, command: byUser(path) },
        { name: "Python, iterparse", peer: "python", command: script },
      ];
      return { bytes, answer: plain("tables", path), entrants, targets: [] };
    },
  },

  median: { title: "The median id by score, 256 MiB of CSV", plan: (inputs) => median(csvOf(inputs)) },
  sort: { title: "Sort 256 MiB of CSV by a column of numbers", plan: (inputs) => sorted(csvOf(inputs)) },
  join: { title: "Join 256 MiB of CSV with 16 MiB", plan: (inputs) => joined(csvOf(inputs), inputs.users(16)) },

  "events-memory": flatMemory("Min, max and count by user, JSON Lines", (inputs, size) => ofJsonl(inputs.events(size))),
  "events-csv-memory": flatMemory("Min, max and count by user, CSV", (inputs, size) => ofCsv(csvOf(inputs, size), 1)),
  "median-memory": flatMemory("The median id by score", (inputs, size) => median(csvOf(inputs, size))),
  "sort-memory": flatMemory("Sort by a column of numbers", (inputs, size) => sorted(csvOf(inputs, size))),
  "join-memory": flatMemory("Join with a sixteenth as much", (inputs, size) =>
    joined(csvOf(inputs, size), inputs.users(size / 16)),
  ),
};
