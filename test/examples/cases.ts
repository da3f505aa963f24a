// The example jobs, with the arguments of the command in its first comment. Paths are from the repository's root.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/command.ts";

export interface Case {
  readonly job: string;
  readonly inputs: readonly string[];
  readonly flags: readonly string[];
}

/** The command that a file's first comment gives. */
export function commandOf(file: string): string | undefined {
  return /^\/\/ ((howdah|node) .*)/m.exec(readFileSync(join(ROOT, file), "utf8"))?.[1];
}

/** The command reads `howdah run JOB INPUT... OUTPUT FLAG...`. */
function caseOf(job: string): Case {
  const words = commandOf(job)?.split(" ") ?? [];
  const firstFlag = words.findIndex((word) => /^-./.test(word));
  const flags = firstFlag < 0 ? [] : words.splice(firstFlag);
  if (words.slice(0, 3).join(" ") !== `howdah run ${job}` || words.length < 5) {
    throw new Error(`${job} needs the comment // howdah run ${job} INPUT... OUTPUT FLAG...`);
  }
  return { job, inputs: words.slice(3, -1), flags };
}

/** Their commands name a server, so flows.test.ts runs them against one of its own. */
export const NEED_A_SERVER = ["examples/call-service.ts"];

/** Give each an output folder, since a job with named outputs cannot print them. */
export const CASES: readonly Case[] = readdirSync(join(ROOT, "examples"))
  .sort()
  .map((name) => `examples/${name}`)
  .filter((file) => file.endsWith(".ts") && /^export default/m.test(readFileSync(join(ROOT, file), "utf8")))
  .filter((file) => !NEED_A_SERVER.includes(file))
  .map(caseOf);
