import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { COMMAND, folderWith, partsOf } from "./command.ts";

export const OLD_OUTPUT = { "out/_SUCCESS": "", "out/part-r-00000": "old\n" };

/** A folder for one run: `in`, `out` and `tmp`, and the `options` that name them. */
export function siteWith(files) {
  const cwd = folderWith(files);
  const path = (name) => join(cwd, name);
  mkdirSync(path("tmp"));
  return {
    cwd,
    path,
    job: path("job.ts"),
    options: { input: path("in"), output: path("out"), tmpDir: path("tmp") },
    text: () => Object.values(partsOf(path("out"))).join(""),
    /** Work folders beside the output, and whatever is in the temporary folder. */
    leftovers: () => [
      ...readdirSync(cwd).filter((name) => name.startsWith(".")),
      ...readdirSync(path("tmp")).map((name) => join("tmp", name)),
    ],
  };
}

/** The paths of the files under `folder` whose names match. */
export function filesIn(folder, pattern) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => join(folder, name));
}

/** The lines of a word count, in order. */
export function countWords(text) {
  const counts = new Map();
  for (const word of text.match(/\S+/g)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return Array.from(counts, ([word, count]) => `${word}\t${count}\n`).sort();
}

export const sortedLines = (text) => (text.match(/.*\n/g) ?? []).sort();

/** Starts the real command in a site. `ended` gives its exit status and what it said. */
export function start({ cwd }, args, options = {}) {
  const child = spawn(process.execPath, [COMMAND, ...args, "--tmp-dir", "tmp"], { cwd, ...options });
  onTestFinished(() => void child.kill("SIGKILL"));
  let stderr = "";
  child.stderr.on("data", (chunk) => (stderr += chunk));
  return { child, ended: once(child, "close").then(([status, signal]) => ({ status, signal, stderr })) };
}

export async function until(condition) {
  for (let waited = 0; !condition(); waited += 10) {
    if (waited > 60_000) throw new Error(`it never came about that ${condition}`);
    await sleep(10);
  }
}

/** A process that has ended but has not been reaped does not count. */
export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
