// Turns a call into what any runner needs, and refuses a wrong one before anything is touched.
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { UsageError } from "../errors.ts";
import { outputCompression } from "../formats/compression/index.ts";
import { ANY_ENCODING, encodingNamed } from "../formats/input-file.ts";
import { Configuration, type Settings } from "../job/configuration.ts";
import { type Plan, planJob, type Source } from "../task/plan.ts";
import { type JobSource, loadJob } from "./job-source.ts";
import type { RunOptions } from "./options.ts";
import { RECORD_KEYS_SETTING } from "./record.ts";

export interface Preparation {
  readonly source: JobSource;
  readonly conf: Configuration;
  readonly plans: readonly Plan[];
  readonly encoding: string;
  readonly sideFiles: Plan["sideFiles"];
  /** What the user named, for each source of the first step. */
  readonly inputs: readonly (readonly string[])[];
}

export async function prepare(source: JobSource, options: RunOptions): Promise<Preparation> {
  const files = options.confFiles?.length
    ? (await import("../job/site-files.ts")).readSiteFiles(options.confFiles)
    : {};
  const conf = new Configuration(files, options.conf, settingsOf(options));
  outputCompression(conf);
  // Otherwise a mistyped value would be found only when the work is done.
  conf.getBoolean(RECORD_KEYS_SETTING);
  const sideFiles = sideFilesOf(options.files ?? []);
  const plans = planJob(await loadJob(source), { conf, params: options.params, sideFiles });
  const usual = plans[0]!.spec.piped ? ANY_ENCODING : "utf-8";
  const encoding = options.encoding === undefined ? usual : encodingNamed(options.encoding);
  const inputs = inputsOf(plans[0]!.sources, options.input);
  if (inputs.flat().filter((name) => name === "-").length > 1) {
    throw new UsageError("standard input can be read only once");
  }
  return { source, conf, plans, encoding, sideFiles, inputs };
}

/** The options that are another spelling of a setting. */
function settingsOf({ reducers, compress, skipBad, recordKeys, runner }: RunOptions): Settings {
  const compressing = compress !== undefined && compress.toLowerCase() !== "none";
  const settings = {
    "mapreduce.job.reduces": reducers,
    "mapreduce.output.fileoutputformat.compress": compress === undefined ? undefined : compressing,
    "mapreduce.output.fileoutputformat.compress.codec": compressing ? compress : undefined,
    "mapreduce.framework.name": runner,
    "howdah.skip.bad": skipBad,
    [RECORD_KEYS_SETTING]: recordKeys,
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as Settings;
}

/** Each is `PATH` or `PATH#NAME`, as Hadoop's `-files` has them. */
function sideFilesOf(files: readonly string[]): Record<string, string> {
  const paths = new Map<string, string>();
  for (const file of files) {
    const [, path = file, name = basename(file)] = (!existsSync(file) && /^(.*)#([^#/]+)$/s.exec(file)) || [];
    if (!existsSync(path)) throw new UsageError(`the side file ${path} does not exist`);
    if ((paths.get(name) ?? resolve(path)) !== resolve(path)) {
      throw new UsageError(`two side files are named ${name}. Rename one: ${path}#NAME`);
    }
    paths.set(name, resolve(path));
  }
  return Object.fromEntries(paths);
}

function inputsOf(sources: readonly Source[], input: RunOptions["input"]): string[][] {
  const names = sources.flatMap(({ name }) => name ?? []);
  const listed = typeof input === "string" || Array.isArray(input) ? [input as string | string[]].flat() : undefined;
  if (names.length === 0 && listed) return [listed];
  if (names.length === 0) throw new UsageError("the job has one input, so give its files as a list");

  const nameOf = (word: string): string | undefined => names.find((name) => word.startsWith(`${name}=`));
  if (listed?.length === names.length && !listed.some(nameOf)) return listed.map((path) => [path]);
  const words =
    listed ?? Object.entries(input).flatMap(([name, paths]) => [paths].flat().map((path) => `${name}=${path}`));
  const paths = names.map((name) =>
    words.filter((word) => nameOf(word) === name).map((word) => word.slice(name.length + 1)),
  );
  if (words.every(nameOf) && paths.every((each) => each.length > 0)) return paths;
  throw new UsageError(
    `say which files each of the job's inputs reads: ${names.map((name) => `${name}=PATH`).join(" ")}`,
  );
}
