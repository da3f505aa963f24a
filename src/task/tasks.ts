// The kinds of task. A runner decides where they run, and nothing about what they compute.

import { codesOf } from "../job/aggregators/cells.ts";
import type { Merger } from "../shuffle/merger.ts";
import type { Run } from "../shuffle/run.ts";
import { combineRuns } from "./combiner.ts";
import { inJobCode } from "./failure.ts";
import type { MapInput } from "./map-input.ts";
import { runMapper } from "./mapper.ts";
import { type Share, withMerge } from "./merging.ts";
import type { OutputSink } from "./output-sink.ts";
import { runReducer } from "./reducer.ts";
import { ShuffleSink } from "./shuffle-sink.ts";
import type { Task } from "./task.ts";
import { type Bounds, type KeySample, SampleSink } from "./total-order.ts";

/** Splits in, a sample of the keys out. It comes before the map tasks of a job in total order. */
export async function sampleTask(task: Task, input: MapInput): Promise<KeySample> {
  const sink = new SampleSink(task.plan, input.source);
  await runMapper(task, input, sink, sink.onRecord);
  return sink.sample();
}

/** Splits in, pairs into a sink that may be another task's. */
async function mapInto(task: Task, input: MapInput, sink: ShuffleSink): Promise<void> {
  await runMapper(task, input, sink);
  // This may call an aggregator or a key class of the job's own, and so may the last spill.
  await inJobCode("map", () => sink.countFor(task));
}

/** Splits in, sorted runs out. `fill` may add the pairs of other tasks. */
export async function mapTask(
  task: Task,
  input: MapInput,
  bounds?: Bounds,
  fill?: (sink: ShuffleSink) => Promise<void>,
): Promise<Run[]> {
  const { spec, conf } = task.plan;
  const sink = new ShuffleSink(task, bounds);
  await mapInto(task, input, sink);
  await fill?.(sink);

  let runs = await inJobCode("map", () => sink.finish());
  const passes = spec.combine ? (conf.getCount("howdah.combine.passes") ?? 1) : 0;
  for (let pass = 0; pass < passes; pass++) runs = await combineRuns(task, runs);
  await inJobCode("writing", () => task.outputs.closeNamed());
  return spec.leadingInput && input.source.name === spec.leadingInput
    ? runs.map((run) => ({ ...run, leads: true }))
    : runs;
}

/** A map task whose pairs leave with another's. */
export async function followingMapTask(task: Task, input: MapInput, sink: ShuffleSink): Promise<void> {
  await mapInto(task, input, sink);
  await inJobCode("writing", () => task.outputs.closeNamed());
}

/** Splits in, a part out. */
export async function mapOnlyTask(task: Task, input: MapInput): Promise<void> {
  task.records.MAP_OUTPUT_RECORDS += await writing(task, (sink) => runMapper(task, input, sink));
}

/** A share of the runs in, a part out. */
export async function reduceTask(task: Task, share: Share): Promise<void> {
  task.records.REDUCE_OUTPUT_RECORDS += await writing(task, (sink) =>
    withMerge(task, share, (merger) => runReducer(task, merger, sink), foldingCodes(task)),
  );
}

/** Runs in, one run out. */
export function mergeTask(task: Task, runs: readonly Run[]): Promise<Run[]> {
  task.shuffle.intermediateMerges++;
  const write = (merger: Merger): Run[] => {
    const merged = merger.writeTo(task.workspace.store);
    // No reducer will see these, and the count must not depend on whether there was a merge.
    task.records.REDUCE_INPUT_RECORDS += merger.folded;
    return merged;
  };
  return inJobCode("merging", () => withMerge(task, { runs }, write, foldingCodes(task)));
}

function foldingCodes({ plan }: Task): number | undefined {
  return plan.fold?.cells && codesOf(plan.fold.cells);
}

/** Returns the number of records that `work` wrote. */
async function writing(task: Task, work: (sink: OutputSink) => Promise<void>): Promise<number> {
  const sink = await inJobCode("writing", () => task.outputs.part());
  await work(sink);
  await inJobCode("writing", () => {
    sink.close();
    task.outputs.closeNamed();
  });
  return sink.count;
}
