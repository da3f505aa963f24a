// Times one whole process and checks its result.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Entrant } from "./case.ts";
import { type Command, digestOf, ENVIRONMENT, lastLines, shell } from "./commands.ts";
import { CACHE, OUTPUT, SCRATCH } from "./settings.ts";

export interface Sample {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly peakMB: number;
}

const STDOUT = join(SCRATCH, "stdout");
const STDERR = join(SCRATCH, "stderr");
const USAGE = join(SCRATCH, "usage");

export async function measure(command: Command, { answer, view }: Entrant): Promise<Sample> {
  mkdirSync(SCRATCH, { recursive: true });
  try {
    const { status, ...sample } = time(command);
    const said = readFileSync(STDERR, "utf8");
    if (answer instanceof RegExp) {
      const refused = status === 1 && answer.test(said) && !existsSync(OUTPUT);
      if (!refused) throw new Error(`exit ${status}, and not the refusal ${answer}: ${lastLines(said)}`);
    } else if (status !== 0) {
      throw new Error(`exit ${status}: ${lastLines(said)}`);
    } else if (answer && (await digestOfResult(view)) !== (await digestOfAnswer(answer))) {
      throw new Error(`wrong answer. The right one comes from: ${answer.join(" ")}`);
    }
    return sample;
  } finally {
    rmSync(SCRATCH, { recursive: true, force: true });
  }
}

/** Node cannot ask for a child's peak memory, so GNU time stands between. It adds about a millisecond. */
function time(command: Command): Sample & { status: number | null } {
  const files = [STDOUT, STDERR].map((path) => openSync(path, "w"));
  const start = performance.now();
  const { error, status } = spawnSync("time", ["--quiet", "--format=%M %U %S", `--output=${USAGE}`, ...command], {
    cwd: SCRATCH,
    env: { ...ENVIRONMENT, TMPDIR: SCRATCH },
    stdio: ["ignore", ...files],
  });
  const seconds = (performance.now() - start) / 1000;
  for (const file of files) closeSync(file);
  if (error || !existsSync(USAGE)) throw new Error("GNU time is missing from the PATH");
  const [kibibytes, user, system] = readFileSync(USAGE, "utf8").split(" ").map(Number);
  return { status, seconds, cpuSeconds: user! + system!, peakMB: (kibibytes! * 1024) / 1e6 };
}

function digestOfResult(view: Command = ["cat"]): Promise<string> {
  const files = resultFiles();
  // The first $1 arguments after it are files, and the rest are the view.
  return digestOf(shell(`cat "\${@:2:$1}" | "\${@:2+$1}"`, `${files.length}`, ...files, ...view));
}

function resultFiles(): string[] {
  if (!existsSync(OUTPUT)) return [STDOUT];
  if (statSync(OUTPUT).isFile()) return [OUTPUT];
  const parts = readdirSync(OUTPUT).filter((name) => name.startsWith("part-"));
  return parts.sort().map((name) => join(OUTPUT, name));
}

/** An answer takes longer to work out than the job does, so its digest is kept until a file that it names changes. */
export async function digestOfAnswer(answer: Command): Promise<string> {
  const identity = answer.map((word) => [word, existsSync(word) && statSync(word).mtimeMs]);
  const path = join(CACHE, "answers", createHash("sha256").update(JSON.stringify(identity)).digest("hex"));
  if (!existsSync(path)) {
    mkdirSync(join(CACHE, "answers"), { recursive: true });
    writeFileSync(path, await digestOf(answer));
  }
  return readFileSync(path, "utf8");
}
