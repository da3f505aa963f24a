// Inputs that break a job which keeps too much, and each built-in job on ten times its budget.
import { type Case, type Entrant, type Plan, type Suite, target } from "../case.ts";
import { type Command, howdahRun, shell } from "../commands.ts";
import { hex, scramble } from "../distributions.ts";
import { derive, type Input, type Inputs, MiB } from "../inputs.ts";
import { plain } from "../peers/index.ts";
import { SORT, WORDCOUNT } from "../workloads.ts";

/** What the process may take on top of `--memory`. */
const ALLOWANCE_MB = 150;

interface Work extends Pick<Entrant, "bytes" | "answer" | "view"> {
  readonly args: readonly [job: string, ...rest: string[]];
}

function bounded(mebibytes: number, { args, ...work }: Work, workers = 2): Plan {
  const command = howdahRun(...args, "--memory", `${mebibytes}m`, "--workers", `${workers}`);
  const limit = Math.round((mebibytes * MiB) / 1e6) + ALLOWANCE_MB;
  return { entrants: [{ name: "Howdah", command, ...work }], targets: [target.peak("Howdah", limit)] };
}

function on({ path, bytes }: Input, args: Work["args"], answer: (path: string) => Command | RegExp): Work {
  return { args: [...args, path], bytes, answer: answer(path) };
}

const piped = (script: string) => (path: string) => shell(script, path);

function builtIn(name: string, work: (inputs: Inputs) => Work): Record<string, Case> {
  return { [name]: { title: `${name} on 640 MiB, with --memory 64m`, plan: (inputs) => bounded(64, work(inputs)) } };
}

function distinctKeys(inputs: Inputs): Work {
  const input = inputs.generate("keys.txt", { lines: 17e6 }, () => hex);
  return on(input, ["wordcount"], piped(`sort "$1" | awk '{ print $0 "\\t1" }'`));
}

const sorting = (inputs: Inputs): Work => on(inputs.tera(640), ["sort"], SORT.answer);

/** A key, a number and a filler between tabs. No key or number comes twice. */
function table(inputs: Inputs, filler: string, mebibytes: number): Input {
  const row = (id: number) => `${hex(id)}\t${scramble(~id)}\t${filler.repeat(20)}`;
  return inputs.generate(`${filler}.tsv`, { bytes: mebibytes * MiB }, () => row);
}

/** Prints "ok" if its lines come in the file $1 in the same order, and are a tenth of it within five deviations. */
const IS_A_SAMPLE = `FILE="$1" awk '
  { while ((more = (getline line < ENVIRON["FILE"])) > 0 && ++all && line != $0); if (more <= 0) stray = 1 }
  END {
    while ((getline line < ENVIRON["FILE"]) > 0) all++
    if (!stray && (NR - all / 10) ^ 2 <= 25 * all * 0.09) print "ok"
  }'`;

export const memory: Suite = {
  "distinct-keys": {
    title: "17 million distinct keys, with --memory 128m",
    plan: (inputs) => bounded(128, distinctKeys(inputs)),
  },

  "64-workers-wordcount": {
    title: "17 million distinct keys, with --workers 64 --memory 512m",
    plan: (inputs) => bounded(512, distinctKeys(inputs), 64),
  },

  "64-workers-sort": {
    title: "sort on 640 MiB, with --workers 64 --memory 512m",
    plan: (inputs) => bounded(512, sorting(inputs), 64),
  },

  "no-newline": {
    title: "600 MB without a newline, refused",
    plan(inputs, { scale }) {
      // Still over the limit of 64 MiB at any scale.
      const bytes = Math.max(600e6, 70e6 / scale);
      const lines = inputs.generate("filler.txt", { bytes }, () => () => "x".repeat(999));
      const { path } = derive(lines, ".joined", (from, to) => shell(`tr '\\n' ' ' < "$1" > "$2"`, from, to));
      const plan = bounded(128, { args: ["wordcount", path], answer: /record too long/ });
      return { ...plan, targets: [target.seconds("Howdah", 2)] };
    },
  },

  "kept-keys": {
    title: "2 GB with one new key per MB, kept by a mapper, with --memory 128m",
    plan(inputs) {
      const line = (id: number) => `${`${Math.floor(id / 10_000)}`.padStart(20, "0")} ${"x".repeat(78)}`;
      const input = inputs.generate("rare-keys.txt", { bytes: 2e9 }, () => line);
      const answer = piped(`cut -c 1-20 "$1" | uniq -c | awk '{ print $2 "\\t" $1 }'`);
      // With small splits a mapper would not live long enough to pin much.
      return bounded(128, on(input, ["bench/jobs/kept-keys.ts", "--split-size", "1g"], answer));
    },
  },

  "hot-key": {
    title: "50 million values for one key, with --memory 256m",
    plan(inputs) {
      const input = inputs.generate("numbers.txt", { lines: 50e6 }, () => (id) => `${scramble(id) % 1000}`);
      const answer = piped(`awk '{ sum += $1 } END { printf "all\\t%.0f\\n", sum }' "$1"`);
      return bounded(256, on(input, ["bench/jobs/hot-key.ts"], answer));
    },
  },

  ...builtIn("wordcount", (inputs) => on(inputs.words(640), ["wordcount"], WORDCOUNT.answer)),
  ...builtIn("sort", sorting),
  ...builtIn("grep", (inputs) => on(inputs.words(640), ["grep", "--pattern", "e[a-m]t"], piped('grep "e[a-m]t" "$1"'))),
  ...builtIn("distinct", (inputs) => on(inputs.tera(640), ["distinct"], piped('sort -u "$1"'))),
  ...builtIn("top", (inputs) => {
    const answer = piped('sort -k 2,2nr "$1" | sed -n 1,100p');
    return on(table(inputs, "left", 640), ["top", "--count", "100", "--field", "2"], answer);
  }),
  ...builtIn("sample", (inputs) => {
    const input = inputs.tera(640);
    const work = on(input, ["sample", "--fraction", "0.1", "--seed", "1"], () => ["echo", "ok"]);
    return { ...work, view: shell(IS_A_SAMPLE, input.path) };
  }),
  ...builtIn("join", (inputs) => {
    const [left, right] = [table(inputs, "left", 320), table(inputs, "right", 320)];
    const answer = shell(`join -t $'\\t' <(sort "$1") <(sort "$2")`, left.path, right.path);
    return { args: ["join", `left=${left.path}`, `right=${right.path}`], bytes: left.bytes + right.bytes, answer };
  }),
  ...builtIn("inverted-index", (inputs) =>
    on(inputs.words(640), ["inverted-index"], (path) => plain("inverted-index", path)),
  ),
  ...builtIn("aggregate", (inputs) => {
    const args = ["aggregate", "--by", "user", "--agg", "min:at,max:at,count"] as const;
    return on(inputs.events(640), args, (path) => plain("min-max-count", path));
  }),
};
