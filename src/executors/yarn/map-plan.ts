// Divides a step's input among map tasks as the local runner would, as far as a cluster allows.

import { posix } from "node:path";
import { bytesOf } from "../../driver/budget.ts";
import { FEW_FILES, planMaps, type Splitting } from "../../driver/map-plan.ts";
import type { Size } from "../../driver/options.ts";
import { compressionOf } from "../../formats/compression/index.ts";
import type { Configuration } from "../../job/configuration.ts";
import type { InputFormat, Split } from "../../job/input-format.ts";
import { MiB } from "../../sizes.ts";
import type { FileEntry } from "../../storage/file-system.ts";
import { isHidden } from "../../storage/file-system.ts";
import type { InputEntry } from "../../storage/lister.ts";
import type { StepPlan } from "../../task/plan.ts";
import { type ClusterMap, outlineOf } from "./manifest.ts";

/** HDFS's usual block. */
const SPLIT_BYTES = 128 * MiB;

/** Each task fetches the whole of a file that Hadoop cannot split, so only a small one is shared among several. */
const SMALL_BYTES = 4 * MiB;

/** Hadoop finds no record in a file that is only a byte order mark. */
const BOM_BYTES = 3;

export interface ClusterInput extends InputEntry {
  /** Where this machine has its bytes, if it does. `path` is the cluster's. */
  readonly local?: FileEntry | undefined;
}

/** Who divides a file: Hadoop, the client, or nobody, so that one task has all of it. */
type Splitter = "hadoop" | "client" | "nobody";

export function clusterSplitSize(given: Size | undefined, conf: Configuration): number {
  if (given !== undefined) return bytesOf("--split-size", given);
  const least = conf.getBytes("mapreduce.input.fileinputformat.split.minsize") ?? 1;
  const most = conf.getBytes("mapreduce.input.fileinputformat.split.maxsize") ?? Infinity;
  return Math.max(1, least, Math.min(most, SPLIT_BYTES));
}

export async function planClusterMaps(
  plan: StepPlan,
  inputs: readonly (readonly ClusterInput[])[],
  splitting: Splitting,
  download: (files: readonly FileEntry[]) => Promise<FileEntry[]>,
): Promise<ClusterMap[]> {
  const splitters = splittersOf(plan, inputs, splitting.encoding);
  const wanted = inputs.flat().filter((file) => splitters.get(file) === "client" && !file.local);
  const fetched = new Map((await download(wanted)).map((copy, i) => [wanted[i]!, copy]));

  /** The input that each entry given to the local planner stands for. */
  const originals = new Map<FileEntry, ClusterInput>();
  const entries = inputs.map((files) =>
    files.map((file) => {
      const entry = fetched.get(file) ?? file.local ?? file;
      originals.set(entry, file);
      return entry;
    }),
  );
  const sources = plan.sources.map((source, i) => ({
    ...source,
    input: splittingBy(
      inputs[i]!.map((file) => splitters.get(file)!),
      source.input,
    ),
  }));
  return (await planMaps({ ...plan, sources }, entries, splitting)).map(({ source, splits }) => {
    const files = splits.map(({ entry }) => originals.get(entry)!);
    const splitter = splitters.get(files[0]!);
    return {
      source,
      splits: splits.map(({ split }, i) => ({ entry: { ...files[i]!, local: undefined }, split })),
      piped: splitter === "hadoop" && files.length === 1,
      unsplit: splitter === "nobody" || files.length > 1,
    };
  });
}

function splittersOf(plan: StepPlan, inputs: readonly (readonly ClusterInput[])[], encoding: string) {
  const splitters = new Map<ClusterInput, Splitter>();
  // A task knows its split only by the path and the range that Hadoop names, so Hadoop can have a file only once.
  const taken = new Set<string>();
  for (const [source, files] of inputs.entries()) {
    const linewise = encoding === "utf-8" && plan.sources[source]!.input.linewise?.(plan.conf);
    // Fetching a step's results to split them would cost more than it gains.
    const mayFetch = typeof plan.sources[source]!.from === "string" && files.length <= FEW_FILES;
    for (const file of files) {
      const outline = outlineOf(file.path);
      const piped = linewise && !compressionOf(file.name) && hadoopReads(file) && !taken.has(outline);
      if (piped) taken.add(outline);
      splitters.set(file, piped ? "hadoop" : mayFetch && file.size <= SMALL_BYTES ? "client" : "nobody");
    }
  }
  return splitters;
}

/** Hadoop passes over hidden files, fills in variables, tidies paths, and may have a codec for LZO. */
function hadoopReads({ path, size }: FileEntry): boolean {
  return (
    size > BOM_BYTES && !isHidden(posix.basename(path)) && !/\$\{|(^|\/)\.\.?\/|\.lzo(_deflate)?$|\p{Cc}/u.test(path)
  );
}

/** A stand-in for `format`, which the planner asks about each file in turn. */
function splittingBy(splitters: Splitter[], format: InputFormat<unknown, unknown>): InputFormat<unknown, unknown> {
  const upcoming = splitters.values();
  const splits: NonNullable<typeof format.splits> = async (file, proposed, conf): Promise<readonly Split[]> => {
    const splitter = upcoming.next().value;
    if (splitter === "nobody") return [{ start: 0, end: file.size }];
    return splitter === "client" && format.splits ? format.splits(file, proposed, conf) : proposed;
  };
  return Object.create(format, { splits: { value: splits } });
}
