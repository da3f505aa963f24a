// Makes a run's files and programs ready. Tasks get copies of the shipped files, as on a cluster, so that a program
// can be made executable, and can write where it likes, without touching the originals.

import { spawn } from "node:child_process";
import { basename, isAbsolute, join, normalize, resolve } from "node:path";
import { refusing, UsageError } from "../errors.ts";
import { disk, isThere } from "../storage/local.ts";
import { localPath } from "../storage/local-listing.ts";
import { isFile, locate, wordsOf } from "./command.ts";
import { copyAll } from "./copying.ts";
import { publishCache } from "./distributed-cache.ts";
import { type Recipe, type Stage, stagesOf } from "./recipe.ts";
import { withVariables } from "./task-variables.ts";

/** Other names inside a word may be files that the command writes, which must not be links to the user's own. */
const SCRIPT = /\.(py|sh|bash|awk|sed|pl|rb|php|lua|r|jl|[cm]?js)$/i;

/** The shell that starts a program passes on only the variables that it could name itself. */
const SHELL_NAME = /^[A-Za-z_]\w*$/;

export interface CacheFiles {
  /** Each is `PATH` or `PATH#NAME`. */
  readonly files: readonly string[];
  readonly archives: readonly string[];
  readonly tmpDir: string;
  readonly signal: AbortSignal;
}

/** `run` is given the user's files that the results depend on. */
export async function withDistributedCache(
  recipe: Recipe,
  cacheFiles: CacheFiles,
  run: (sources: string[]) => Promise<void>,
) {
  const { tmpDir, signal } = cacheFiles;
  const folder = refusing(`make a folder in ${tmpDir}`, () => disk.makeTempFolder(resolve(tmpDir, "howdah-files-")));
  // Its input closes when Howdah dies, so the copies go even after a kill.
  const cleaner = spawn("/bin/sh", ["-c", 'read -r _; rm -rf "$1"', "sh", folder], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  }).on("error", () => {});
  try {
    const cache = new CacheBuilder(folder);
    for (const file of cacheFiles.files) await cache.ship(file, (path, copy) => copyAll(path, copy, signal));
    for (const archive of cacheFiles.archives) {
      await cache.ship(archive, async (path, copy) => (await import("./archives.ts")).unpack(path, copy, signal));
    }
    const searchPath = ({ variables }: Stage): string =>
      recipe.environment.PATH ?? withVariables({ ...process.env, PWD: folder }, variables).PATH ?? "";
    const commands = Object.fromEntries(
      stagesOf(recipe).map((stage) => [stage.role, withOddVariables(cache.command(stage, searchPath(stage)), recipe)]),
    );
    publishCache({ links: cache.links, commands });
    await run([...cache.sources]);
  } finally {
    disk.remove(folder);
    cleaner.kill();
  }
}

function withOddVariables(command: string[], { environment }: Recipe): string[] {
  const odd = Object.entries(environment).filter(([name]) => !SHELL_NAME.test(name));
  if (odd.length === 0) return command;
  // env would take such a path for one more variable.
  if (command[0]!.includes("=")) {
    throw new UsageError(`-cmdenv ${odd[0]![0]} cannot reach ${command[0]}, because that path holds a "="`);
  }
  return ["/usr/bin/env", "--", ...odd.map((pair) => pair.join("=")), ...command];
}

class CacheBuilder {
  readonly links = new Map<string, string>();
  readonly sources = new Set<string>();
  /** The originals, by name. */
  readonly #shipped = new Map<string, string>();

  constructor(readonly folder: string) {}

  async ship(given: string, place: (path: string, copy: string) => Promise<void>): Promise<void> {
    const [, location = given, alias] = (!isThere(given) && /^(.*)#([^#/]+)$/s.exec(given)) || [];
    const path = localPath(location);
    const name = alias ?? basename(resolve(path));
    if (!isThere(path)) throw new UsageError(`the file ${path} does not exist`);
    if (/^\.{0,2}$/.test(name)) throw new UsageError(`${given} needs a name for the task's folder: PATH#NAME`);
    if (this.#shipped.get(name) === resolve(path)) return;
    if (this.#shipped.has(name)) throw new UsageError(`two files are named ${name}. Rename one: ${path}#NAME`);
    await place(path, join(this.folder, name));
    this.#shipped.set(name, resolve(path));
    this.links.set(name, join(this.folder, name));
    this.sources.add(resolve(path));
  }

  command(stage: Stage, searchPath: string): string[] {
    const [first, ...args] = wordsOf(stage.command);
    if (first === undefined) throw new UsageError(`-${stage.role} needs a program`);
    // A program that is shipped may be named by the path of its original.
    const [name = first] = [...this.#shipped].find(([, path]) => path === resolve(first)) ?? [];
    const program = locate(stage, this.#shipped.has(first) ? first : name, this.folder, searchPath);
    if (!program.startsWith(this.folder)) this.sources.add(program);
    // A file inside a longer word, as in sh -c '/jobs/map.py | sort', is part of the program too,
    // unless it is written to.
    for (const piece of args.flatMap((word) => word.replace(/>\s*[^\s;|&]+/g, " ").split(/[\s"'`=,:;|&<>()]/))) {
      if (isAbsolute(piece) || SCRIPT.test(piece)) this.#reach(piece);
    }
    return [program, ...args.map((word) => this.#reach(word))];
  }

  /** Hadoop's local mode runs in the user's folder, so a file that a command names is found without -files. */
  #reach(word: string): string {
    const [top] = normalize(word).split("/") as [string];
    if (this.#shipped.has(top) || !isSource(word)) return word;
    this.sources.add(resolve(word));
    if (top === "..") return resolve(word);
    if (!isAbsolute(word)) this.links.set(top, resolve(top));
    return word;
  }
}

/** /dev/stderr may be a file here, such as a log, but it is a pipe for the program. */
function isSource(path: string): boolean {
  return !path.startsWith("/dev/") && isFile(path);
}
