// Where a job runs, and what it leaves there.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf, ENVIRONMENT, shell } from "../../bench/commands.ts";
import type { Job } from "./jobs.ts";

export interface Ending {
  /** Null if a signal ended the process. */
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Running {
  readonly child: ChildProcess;
  readonly ended: Promise<Ending>;
}

/** What a reader of the output finds. */
export type State = "absent" | "old" | "right" | "wrong";

const OLD_PART = "part-r-00000";
const OLD_TEXT = "old\n";

/** The jobs here take seconds. */
const HUNG_MS = 300_000;

function isOld(folder: string): boolean {
  return (
    existsSync(folder) &&
    readdirSync(folder).sort().join() === `_SUCCESS,${OLD_PART}` &&
    readFileSync(join(folder, OLD_PART), "utf8") === OLD_TEXT
  );
}

/** A run that is still going may remove a file at any moment. */
function textIfAny(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw error;
  }
}

export class Site {
  readonly job: Job;
  /** The state of the output before the first run. */
  readonly before: "absent" | "old";
  readonly #parent: string;
  readonly #output: string;
  readonly #scratch: string;

  /** Empties both folders. The output goes inside `parent`. */
  constructor(job: Job, parent: string, scratch: string, overwrite: boolean) {
    this.job = job;
    this.before = overwrite ? "old" : "absent";
    this.#parent = parent;
    this.#output = join(parent, "out");
    this.#scratch = scratch;
    for (const folder of [parent, scratch]) {
      rmSync(folder, { recursive: true, force: true });
      mkdirSync(folder, { recursive: true });
    }
    if (!overwrite) return;
    mkdirSync(this.#output);
    writeFileSync(join(this.#output, OLD_PART), OLD_TEXT);
    writeFileSync(join(this.#output, "_SUCCESS"), "");
  }

  start(...flags: string[]): Running {
    const [program, ...args] = this.job.command(this.#output);
    args.push("--tmp-dir", this.#scratch, ...(this.before === "old" ? ["--overwrite"] : []), ...flags);
    const child = spawn(program, args, { env: ENVIRONMENT, timeout: HUNG_MS, killSignal: "SIGKILL" });
    const said = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) child[name].on("data", (chunk: Buffer) => (said[name] += chunk));
    return { child, ended: once(child, "close").then(([status]) => ({ status, ...said })) };
  }

  workFolders(): string[] {
    return readdirSync(this.#parent).filter((name) => name !== "out");
  }

  /** Whether a complete output is being synced, and has not yet been renamed into place. */
  assembling(): boolean {
    return this.workFolders().some((name) => existsSync(join(this.#parent, name, "output", "_SUCCESS")));
  }

  /** Whether a journal holds more than its first two lines, which say what the run is and how it is split. */
  hasFinishedTask(): boolean {
    return this.workFolders().some((name) => /\n.*\n.*\n/.test(textIfAny(join(this.#parent, name, "journal"))));
  }

  async state(): Promise<State> {
    // Between the commit's two renames the earlier output is in the work folder, and the next run puts it back.
    // It is the right one if an earlier kill came after the commit.
    const aside = this.workFolders().map((name) => join(this.#parent, name, "old"));
    const output = [this.#output, ...aside].find((folder) => existsSync(folder));
    if (!output) return "absent";
    if (isOld(output)) return "old";
    if (!existsSync(join(output, "_SUCCESS"))) return "wrong";
    const digest = await digestOf(shell(`cat "$1"/* | ${this.job.view}`, output));
    return digest === this.job.digest ? "right" : "wrong";
  }

  async expect(...allowed: State[]): Promise<State> {
    const state = await this.state();
    if (!allowed.includes(state)) throw new Error(`the output is ${state}, and should be ${allowed.join(" or ")}`);
    return state;
  }

  expectTidy(): void {
    const left = [...this.workFolders(), ...readdirSync(this.#scratch)];
    if (left.length > 0) throw new Error(`left behind: ${left.join(", ")}`);
  }
}

export function unexpected({ status, stderr }: Ending): Error {
  return new Error(`exit ${status}: ${stderr.trim()}`);
}

/** Says of a failure where it happened. */
export function during<T>(what: string, work: Promise<T>): Promise<T> {
  return work.catch((error: Error) => {
    throw new Error(`${what}: ${error.message}`);
  });
}
