import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

export const inProject = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

export const CACHE = inProject(".cache/bench");
export const RESULTS = join(CACHE, "results.json");
/** The working and temporary folder of every timed process, so that all spill to one disk. Emptied for each. */
export const SCRATCH = join(CACHE, "scratch");
/** Where a timed process puts its result, as a file or a folder of parts, unless it prints it. */
export const OUTPUT = join(SCRATCH, "output");
export const CORES = availableParallelism();

const PEERS = ["hadoop", "duckdb", "sort", "python"] as const;
export type Peer = (typeof PEERS)[number];

export const USAGE = `npm run bench -- [SUITE | SUITE/CASE]... [options]

  --peers A,B     from ${PEERS.join(", ")}; or none (default: all)
  --scale X       multiplies the size of every input (default: 1, which the targets are set for)
  --rounds N      runs of each command, of which the median counts (default: 5)
  --prepare       makes the inputs and answers and installs the peers, but times nothing
  --text FILE     real text for the cliffs suite, in place of generated prose
  --baseline DIR  a built clone of another version, for cliffs/six-lines
  --json FILE     keeps the latest result of each case (default: .cache/bench/results.json)

Needs bash, awk, and GNU time and coreutils. Inputs, answers and peers are kept in .cache/bench.
Exits with 1 if a command fails or gives a wrong answer. A missed target is only reported.
npx tsx bench/publish.ts writes the results into README.md, docs/performance.md and its chart.`;

export interface Settings {
  readonly help: boolean;
  readonly prepare: boolean;
  readonly picks: readonly string[];
  readonly peers: readonly string[];
  readonly scale: number;
  readonly rounds: number;
  readonly text: string | undefined;
  readonly baseline: string | undefined;
  readonly json: string;
}

export function parseSettings(args: string[]): Settings {
  const text = { type: "string" } as const;
  const flag = { type: "boolean", default: false } as const;
  const options = {
    peers: text,
    scale: text,
    rounds: text,
    text,
    baseline: text,
    json: text,
    prepare: flag,
    help: flag,
  };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const peers = values.peers === "none" ? [] : (values.peers?.split(",") ?? PEERS);
  const scale = Number(values.scale ?? 1);
  const rounds = Number(values.rounds ?? 5);
  const unknown = peers.find((peer) => !PEERS.includes(peer as Peer));
  if (unknown !== undefined) throw new Error(`no peer is named "${unknown}"`);
  if (!(Number.isFinite(scale) && scale > 0)) throw new Error("--scale takes a number above 0");
  if (!(Number.isInteger(rounds) && rounds > 0)) throw new Error("--rounds takes an integer from 1");
  // npm runs scripts in the project's root, and INIT_CWD is where the user stands.
  const typed = (path?: string) => path && resolve(process.env.INIT_CWD ?? "", path);
  const files = { text: typed(values.text), baseline: typed(values.baseline), json: typed(values.json) ?? RESULTS };
  return { help: values.help, prepare: values.prepare, picks: positionals, peers, scale, rounds, ...files };
}
