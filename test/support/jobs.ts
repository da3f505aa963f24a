import { readdirSync } from "node:fs";
import { join } from "node:path";
import { run } from "howdah";
import { folderWith, jobFile, partsOf } from "./command.ts";

/** Settings that make a few hundred records spill many times and merge in several passes. */
export const TINY_BUFFERS = { "mapreduce.task.io.sort.mb": 0.001, "mapreduce.task.io.sort.factor": 2 };

/** For text output of keys that hold tabs. */
export const RAGGED = { "howdah.text.output.ragged": true };

/** The names in a folder, as `ls` shows them. */
export function listing(folder) {
  return readdirSync(folder)
    .filter((name) => !name.startsWith("."))
    .sort();
}

/** A job file in a folder of its own. The arguments are those of `jobFile`. */
export function jobAt(spec, before = "") {
  return join(folderWith({ "job.ts": jobFile(spec, before) }), "job.ts");
}

/** Calls `run` with a new output folder. Adds `files`, the parts by name, and `text`, the parts joined. */
export async function runOn(job, input, options = {}) {
  const output = join(folderWith(), "out");
  const result = await run(job, { input, output, ...options });
  const files = partsOf(output);
  return { ...result, files, text: Object.values(files).join("") };
}

/** `runOn` for one file with these contents. */
export function runOnText(job, contents, options = {}) {
  return runOn(job, folderWith({ "in.txt": contents }), options);
}
