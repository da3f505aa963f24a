// Chooses the records that a check runs on, in a form that can be divided among map tasks in many ways.

import { planMaps } from "../../driver/map-plan.ts";
import { openInput } from "../../formats/input-file.ts";
import type { FileEntry } from "../../storage/file-system.ts";
import { sizeOf } from "../../storage/file-system.ts";
import { local } from "../../storage/local.ts";
import type { MapInput } from "../../task/map-input.ts";
import type { StepPlan } from "../../task/plan.ts";
import { encodingOf } from "../../task/plan.ts";
import { type Excerpt, head, spread, whole } from "../excerpt.ts";
import type { InspectedJob } from "../inspected-job.ts";

/** The most files of each input, and the most splits of each file. */
const MAX_FILES = 64;
const MAX_SPLITS = 64;

/** A large file gives records from this many places. */
const PLACES = 8;

/** About the most map tasks of a step. */
const MAX_TASKS = 128;

/** For a format that does not say where its records are, a record counts as this many bytes. */
const RECORD_BYTES = 64;

/** What a map task reads. */
export interface Portion {
  /** Among the plan's sources. */
  readonly source: number;
  readonly excerpts: readonly Excerpt[];
}

export interface Sample {
  /** About how much of the user's files a step may take. */
  readonly bytes?: number;
  /** Whether some of the input is left out. */
  readonly partial: boolean;
  /** The same records in the same order, with each file in about `pieces` portions if its format allows. */
  divide(pieces: number): Promise<Portion[]>;
}

/**
 * About `bytes` of the user's files, in equal shares, and all that earlier steps have made of them.
 * What a small file leaves of its share goes to the larger ones. `inputs` has the files of each of the step's sources.
 */
export async function sampleOf(
  job: InspectedJob,
  plan: StepPlan,
  inputs: readonly (readonly FileEntry[])[],
  bytes: number,
): Promise<Sample> {
  const isUsers = (source: number): boolean => typeof plan.sources[source]!.from === "string";
  const files = inputs.flatMap((entries, source) =>
    spread(entries, isUsers(source) ? MAX_FILES : Infinity).map((entry) => ({ entry, source })),
  );
  const share = shareOf(
    files.filter(({ source }) => isUsers(source)).map(({ entry }) => entry),
    bytes,
  );
  const samples: Sample[] = [];
  for (const { entry, source } of files)
    samples.push(await sampleOfFile(job, plan, source, entry, isUsers(source) ? share : Infinity));
  const mostPieces = Math.max(2, Math.floor(MAX_TASKS / files.length));
  return {
    bytes,
    partial: files.length < inputs.flat().length || samples.some(({ partial }) => partial),
    async divide(pieces) {
      const portions: Portion[] = [];
      for (const sample of samples) portions.push(...(await sample.divide(Math.min(pieces, mostPieces))));
      return portions;
    },
  };
}

function shareOf(entries: readonly FileEntry[], bytes: number): number {
  const bySize = entries.toSorted((a, b) => a.size - b.size);
  for (let small = 0; small < bySize.length; small++) {
    const share = (bytes - sizeOf(bySize.slice(0, small))) / (bySize.length - small);
    if (bySize[small]!.size > share) return share;
  }
  // All fit as they are stored. A compressed one may still be far larger than that.
  return Math.max(bytes / bySize.length, bySize.at(-1)?.size ?? 0);
}

async function sampleOfFile(
  job: InspectedJob,
  plan: StepPlan,
  source: number,
  entry: FileEntry,
  bytes: number,
): Promise<Sample> {
  const { input } = plan.sources[source]!;
  const alone = plan.sources.map((_, i) => (i === source ? [entry] : []));
  const splitsIn = async (pieces: number): Promise<MapInput["splits"]> => {
    const splitting = { store: local, encoding: job.encoding, splitSize: Math.max(1, Math.ceil(entry.size / pieces)) };
    const file = openInput(entry, encodingOf(plan.sources[source]!, job.encoding));
    return (await planMaps(plan, alone, splitting)).flatMap(({ splits }) =>
      splits.map(({ split }) => ({ file, split })),
    );
  };
  const portions = (tasks: readonly Excerpt[][]): Portion[] => tasks.map((excerpts) => ({ source, excerpts }));

  const fits = entry.size <= bytes;
  const all = await splitsIn(fits ? 1 : PLACES);
  // A small file is cut by its format, which is then checked too. But a SequenceFile can be cut only at rare marks.
  if (fits && all.length <= MAX_SPLITS && all[0]?.file.seekable && !input.types) {
    return { partial: false, divide: async (pieces) => portions((await splitsIn(pieces)).map((one) => [whole(one)])) };
  }

  const splits = spread(all, MAX_SPLITS);
  const excerpts: (Excerpt & { cut: boolean })[] = [];
  for (const split of splits) {
    const each = bytes / splits.length;
    const records = input.textual ? Infinity : fits && split.file.seekable ? Infinity : Math.ceil(each / RECORD_BYTES);
    excerpts.push(await head(plan, plan.sources[source]!, split, { records, bytes: fits ? bytes : each }));
  }
  // A format that keeps a file whole may do so because its mappers need that.
  const cutsAnywhere = input.types !== undefined || input.linewise?.(plan.conf);
  return {
    partial: splits.length < all.length || excerpts.some(({ cut }) => cut),
    async divide(pieces) {
      if (input.taskPerSplit) return portions(excerpts.map((excerpt) => [excerpt]));
      const [only] = excerpts;
      if (!only || excerpts.length > 1 || !cutsAnywhere) {
        return portions(ranges(excerpts.length, pieces).map(([from, to]) => excerpts.slice(from, to)));
      }
      return portions(ranges(Math.max(only.to, 1), pieces).map(([from, to]) => [{ ...only, from, to }]));
    },
  };
}

/** Cuts `length` into at most `count` ranges. The last is the shortest, as equal ones would hide an average of averages. */
function ranges(length: number, count: number): [number, number][] {
  const size = count === 1 ? length : Math.floor(length / count) + Number(length > count);
  const step = Math.max(size, 1);
  return Array.from({ length: Math.ceil(length / step) }, (_, i) => [i * step, Math.min((i + 1) * step, length)]);
}
