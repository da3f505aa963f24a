// Runs one Hadoop job through the client, and follows it in the client's log.

import { createInterface } from "node:readline";
import { nowMs } from "../../clock.ts";
import { JobError } from "../../errors.ts";
import { complaintIn, javaEnvironment, REACH_ADVICE, start } from "../../storage/hadoop/file-shell.ts";
import { EXIT } from "./manifest.ts";

const LOG_LINE = /^[\d/-]+ [\d:,]+ [A-Z]+ /;
const NO_ANSWER = /Retrying connect to server: (\S+?)\.? Already|Failing over to/;

/** Long enough for a master to fail over. Left alone, the client would try for a quarter of an hour. */
const PATIENCE_MS = 10_000;
const KILL_MS = 60_000;

export interface FailedAttempt {
  readonly id: string;
  readonly atMs: number;
  /** What Hadoop says of it. */
  diagnostics: string;
}

export interface Watcher {
  readonly signal: AbortSignal | undefined;
  notice(text: string): void;
  /** Each from 0 to 1. */
  progress(map: number, reduce: number): void;
}

export function exitCodeOf({ diagnostics }: Pick<FailedAttempt, "diagnostics">): number | undefined {
  const [, code] = /subprocess (?:failed with|exited with error) code (\d+)/.exec(diagnostics) ?? [];
  return code === undefined ? undefined : Number(code);
}

/** The task's part of the id of a task or an attempt, as in `m_000003`. */
export function taskOf(id: string): string {
  return /[mr]_\d+(?=(_\d+)?$)/.exec(id)![0];
}

export class Submission {
  readonly failedAttempts: FailedAttempt[] = [];
  /** Known from just before the job is submitted. */
  application: string | undefined;
  /** The task that the job failed for, as `taskOf` names it. */
  culprit: string | undefined;
  /** Hadoop's words for how the job ended, if badly. */
  verdict = "";
  /** Where Hadoop keeps its copy of the job package. It removes that by itself unless the job is killed. */
  hadoopFolder: string | undefined;
  readonly #watcher: Watcher;
  #submitted = false;
  #log = "";
  /** The attempt whose diagnostics are being printed. */
  #described: FailedAttempt | undefined;
  #unansweredMs: number | undefined;
  #unreachable: string | undefined;

  /** `killCommand` lacks only the application's id. */
  constructor(
    readonly command: readonly string[],
    readonly killCommand: readonly string[],
    watcher: Watcher,
  ) {
    this.#watcher = watcher;
  }

  /** Returns whether the job succeeded. However this ends, the application is no longer running. */
  async run(): Promise<boolean> {
    const { signal } = this.#watcher;
    signal?.throwIfAborted();
    const { child, ended, stop } = start(this.command, true, {
      ...javaEnvironment(),
      HADOOP_ROOT_LOGGER: "INFO,console",
    });
    signal?.addEventListener("abort", stop);
    child.stdout.resume();
    let succeeded = false;
    try {
      for await (const line of createInterface({ input: child.stderr })) if (!this.#follow(line)) stop();
      succeeded = await ended;
    } finally {
      signal?.removeEventListener("abort", stop);
      stop();
      if (!succeeded && !this.verdict && !this.#unreachable) await this.#kill();
    }
    signal?.throwIfAborted();
    if (this.#unreachable) throw new JobError({ reason: `${this.#unreachable} does not answer. ${REACH_ADVICE}` });
    if (succeeded || this.verdict || this.culprit) return succeeded;
    const what = this.#submitted ? `the client lost track of ${this.application}` : "Hadoop did not take the job";
    throw new JobError({ reason: `${what}. It said:\n  ${complaintIn(this.#log)}` });
  }

  /** Returns false if there is no point in going on. */
  #follow(line: string): boolean {
    if (LOG_LINE.test(line)) this.#described = undefined;
    // A client that had fallen behind goes on to tell of attempts that came after the one that settled it.
    if (this.culprit && !this.verdict && line.includes("Task Id : ")) return false;
    if (this.#described) {
      this.#described.diagnostics += `${line}\n`;
      if (exitCodeOf(this.#described) === EXIT.failedForGood) this.culprit ??= taskOf(this.#described.id);
      return this.culprit === undefined;
    }
    if (this.#log.length < 2 ** 20) this.#log += `${line}\n`;
    const when = (pattern: RegExp, act: (...groups: string[]) => void): void => {
      const match = pattern.exec(line);
      if (match) act(...match.slice(1));
    };
    when(/(?:Submitting tokens for job: job|Submitted application application)_(\w+)/, (id) => {
      this.application = `application_${id}`;
      this.#submitted ||= line.includes("Submitted");
    });
    when(/Disabling Erasure Coding for path: (\S+\/\.staging\/job_\w+)$/, (path) => {
      this.hadoopFolder = path;
    });
    when(/The url to track the job: (\S+)/, (url) => this.#watcher.notice(`Submitted ${this.application}: ${url}`));
    when(/ map (\d+)% reduce (\d+)%/, (map, reduce) => this.#watcher.progress(+map / 100, +reduce / 100));
    when(/Task Id : (attempt_\w+), Status : FAILED/, (id) => {
      this.#described = { id, atMs: Date.now(), diagnostics: "" };
      this.failedAttempts.push(this.#described);
      this.#watcher.notice(`Failed: ${id}`);
    });
    when(/Job job_\w+ failed with state (.*)/, (verdict) => {
      this.verdict = verdict;
      when(/Task failed (task_\w+)/, (id) => {
        this.culprit = taskOf(id);
      });
    });
    if (!this.#submitted)
      when(NO_ANSWER, (server) => this.#noteNoAnswer(server ? `the cluster at ${server}` : "the cluster"));
    return this.#unreachable === undefined;
  }

  #noteNoAnswer(server: string): void {
    if (this.#unansweredMs === undefined) this.#watcher.notice(`Waiting for ${server}`);
    this.#unansweredMs ??= nowMs();
    if (nowMs() - this.#unansweredMs >= PATIENCE_MS) this.#unreachable = server;
  }

  /** Stopping the client leaves the job running. */
  async #kill(): Promise<void> {
    if (!this.application) return;
    const { child, ended, stop } = start([...this.killCommand, this.application], true);
    for (const stream of [child.stdout, child.stderr]) stream.resume();
    const timer = setTimeout(stop, KILL_MS);
    const killed = await ended.finally(() => clearTimeout(timer));
    if (!killed && this.#submitted)
      this.#watcher.notice(`The job may still be running: yarn application -kill ${this.application}`);
  }
}
