// The same events in every format, at two sizes. The job counts them by score, so each must really be parsed.
import { spawnSync } from "node:child_process";
import { type Case, type Entrant, type Suite, target } from "../case.ts";
import { howdah, howdahRun, shell } from "../commands.ts";
import { type Event, events, XML_ROOT, xmlRow } from "../distributions.ts";
import { derive, type Input, type Inputs } from "../inputs.ts";
import { inProject } from "../settings.ts";

type Make = (inputs: Inputs, lines: number) => Input;

const written = (suffix: string, format: (event: Event) => string, head = "", foot = ""): Make => {
  return (inputs, lines) => inputs.generate(`events.${suffix}`, { lines, head, foot }, () => events(format));
};

const text = written("txt", ({ id, user, at, score, text }) => `${score}\t${id} ${user} ${at} ${text}`);
const jsonl = written("jsonl", JSON.stringify);
const csv = written("csv", (e) => `${e.id},${e.user},${e.at},${e.score},"${e.text}"`, "id,user,at,score,text\n");
const xml = written("xml", xmlRow, XML_ROOT.head, XML_ROOT.foot);

/** A folder with one part, for formats that no common command writes. */
const copiedBy = (job: string, suffix: string, ...flags: string[]): Make => {
  const args = ["run", inProject(`bench/jobs/${job}.ts`), "--workers", "1", "--split-size", "64g", ...flags];
  return (inputs, lines) => derive(text(inputs, lines), suffix, (from, to) => howdah(...args, from, to));
};

function reading(reader: string, make: Make, what = `read.${reader}`, lines = 300_000): Case {
  return {
    title: `${what}, ${lines.toLocaleString("en")} records and ten times as many`,
    plan(inputs) {
      const entrant = (name: string, count: number): Entrant => {
        const { path, bytes } = make(inputs, count);
        const tally = `awk '{ n[$1]++ } END { for (score in n) print score "\\t" n[score] }' "$1" | sort -n`;
        const command = ["env", `READER=${reader}`, ...howdahRun("bench/jobs/scores.ts", path)] as const;
        return { name, command, bytes, answer: shell(tally, text(inputs, count).path) };
      };
      const entrants = [entrant("Small", lines), entrant("Ten times", 10 * lines)];
      return { entrants, targets: [target.peakBeside("Ten times", "Small", 1.5)] };
    },
  };
}

function compressedBy(program: string, suffix: string, lines?: number): Case {
  const compress = (from: string, to: string) => shell(`${program} -c "$1" > "$2"`, from, to);
  const make: Make = (inputs, count) => derive(text(inputs, count), suffix, compress);
  const { title, plan } = reading("lines", make, `Lines in ${program}`, lines);
  const leftOut = { entrants: [], targets: [], notes: [`Left out: ${program} is not on the PATH`] };
  return { title, plan: (...args) => (spawnSync(program, ["--help"]).error ? leftOut : plan(...args)) };
}

/** LZ4 is absent: Howdah only reads it, and the lz4 command does not write Hadoop's framing. */
export const readers: Suite = {
  lines: reading("lines", text),
  keyValue: reading("keyValue", text),
  jsonl: reading("jsonl", jsonl),
  csv: reading("csv", csv),
  xml: reading("xml", xml),
  sequenceFile: reading("sequenceFile", copiedBy("to-sequence-file", "-sequence")),
  gzip: compressedBy("gzip", ".gz"),
  deflate: reading("lines", copiedBy("copy", "-deflate", "--compress", "deflate"), "Lines in deflate"),
  snappy: reading("lines", copiedBy("copy", "-snappy", "--compress", "snappy"), "Lines in Snappy"),
  zstd: compressedBy("zstd", ".zst"),
  bzip2: compressedBy("bzip2", ".bz2", 50_000),
};
