// howdah streaming
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { escapeControlChars, UsageError } from "../errors.ts";
import { Configuration, type Settings } from "../job/configuration.ts";
import { isRemote } from "../storage/hadoop/paths.ts";
import { isThere } from "../storage/local.ts";
import { localPath } from "../storage/local-listing.ts";
import { withDistributedCache } from "../streaming/cache-setup.ts";
import { recipeOf } from "../streaming/recipe.ts";
import { warningsIn } from "../streaming/warnings.ts";
import type { Arguments } from "./flags.ts";
import { definitionsOf } from "./job-arguments.ts";
import { flagOptions, runAndReport } from "./run.ts";
import { HELP, parseStreamingArguments, USAGE } from "./streaming-flags.ts";
import { print, tell } from "./terminal.ts";

const SOURCE = { name: "streaming", url: new URL("streaming-job.js", import.meta.url).href };

export async function main(argv: readonly string[], signal: AbortSignal): Promise<void> {
  const args = parseStreamingArguments(argv);
  if (args.switch("help")) return print(HELP);
  const input = args.all("input").flatMap(pathsOf);
  const output = args.text("output");
  if (input.length === 0 || output === undefined) throw new UsageError(`name an -input and an -output: ${USAGE}`);

  const given = await configurationOf(args);
  const remote = [...input, output].find((path) => isRemote(path, given));
  if (remote !== undefined) {
    throw new UsageError(
      `${remote} is on a cluster, and howdah streaming takes local paths. howdah fs -get and -put copy files`,
    );
  }
  const recipe = recipeOf(args, given);
  const urlOf = (path: string): string => `file:${resolve(localPath(path))}`;
  const conf = {
    ...given.settings(),
    "mapreduce.job.reduces": recipe.reducers,
    "mapreduce.input.fileinputformat.inputdir": input.map(urlOf).join(","),
    "mapreduce.output.fileoutputformat.outputdir": urlOf(output),
    "mapred.reducer.new-api": false,
    ...(args.switch("lazyOutput") && { "howdah.output.lazy": true }),
  };
  const options = { ...flagOptions(args), input, output, conf, confFiles: [], signal };
  const cacheFiles = {
    files: [...(await cached("files", args, given)), ...listed(args, "file")],
    archives: await cached("archives", args, given),
    tmpDir: options.tmpDir ?? tmpdir(),
    signal,
  };
  await withDistributedCache(recipe, cacheFiles, async (sources) => {
    // As side files they are stamped, so that --resume notices a changed script.
    const files = sources.map((path, i) => `${path}#${i}`);
    const result = await runAndReport(SOURCE, { ...options, files, params: { recipe: JSON.stringify(recipe) } }, args);
    for (const warning of warningsIn(result.counters)) await tell(`howdah: warning: ${warning}`);
  });
}

function listed(args: Arguments, flag: string): string[] {
  return args.all(flag).flatMap((list) => list.split(",").filter(Boolean));
}

function definitionsIn(args: Arguments): Record<string, string> {
  return definitionsOf({ all: () => [...args.all("D"), ...args.all("jobconf")] });
}

/** What a flag and its settings put in a task's folder. A site file may name files that only its cluster has. */
async function cached(flag: "files" | "archives", args: Arguments, conf: Configuration): Promise<string[]> {
  const entries = listed(args, flag);
  for (const key of [`mapreduce.job.cache.${flag}`, `mapred.cache.${flag}`]) {
    for (const entry of conf.getStrings(key) ?? []) {
      const path = entry.trim().replace(/#[^#/]+$/, "");
      const missing = `${key} names ${escapeControlChars(path)}, which is not on this machine`;
      if (!/^(?!file:)\w+:\/\//.test(path) && isThere(localPath(path))) entries.push(entry.trim());
      else if (definitionsIn(args)[key]) throw new UsageError(`${missing}. Name a local copy, with -${flag}`);
      else await tell(`howdah: warning: ${missing}. If the programs need it, name a local copy with -${flag}`);
    }
  }
  return entries;
}

/** Commas part the paths of one -input, except between the braces of a glob. */
function pathsOf(list: string): string[] {
  return list.split(/,(?![^{]*\})/).filter(Boolean);
}

async function configurationOf(args: Arguments): Promise<Configuration> {
  const paths = args.all("conf");
  const files = paths.length > 0 ? (await import("../job/site-files.ts")).readSiteFiles(paths) : {};
  const io = args.text("io");
  const flags = {
    "mapreduce.job.reduces": args.count("numReduceTasks"),
    "mapreduce.framework.name": args.text("jt"),
    "fs.defaultFS": args.text("fs"),
    "stream.map.input": io,
    "stream.map.output": io,
    "stream.reduce.input": io,
    "stream.reduce.output": io,
  };
  const definitions = definitionsIn(args);
  // An empty value never reaches Hadoop's tasks, which then see the default.
  const present = (settings: object): Settings =>
    Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined && value !== ""));
  const conf = new Configuration(files, present(definitions), present(flags));
  const framework = conf.get("mapreduce.framework.name") ?? "local";
  if (framework === "local") return conf;
  throw new UsageError(
    `howdah streaming runs on this machine, not on ${framework}. For a cluster, use mapred streaming`,
  );
}
