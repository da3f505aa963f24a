// One step of a job, ready to be looked at.

import { UsageError } from "../../errors.ts";
import type { Batch } from "../../job/input-format.ts";
import type { PlannedMap } from "../../task/attempt.ts";
import { loadPlans } from "../../task/attempt.ts";
import { NO_OUTPUT } from "../../task/attempt-files.ts";
import type { MapInput } from "../../task/map-input.ts";
import { runMapper } from "../../task/mapper.ts";
import type { Source, StepPlan } from "../../task/plan.ts";
import type { Sink } from "../../task/sink.ts";
import { bufferOf } from "../../types/bytes.ts";
import type { Type } from "../../types/type.ts";
import { shown, shownUntyped } from "../format.ts";
import type { InspectedJob } from "../inspected-job.ts";
import { InspectedRun } from "../inspected-job.ts";

export interface View {
  readonly run: InspectedRun;
  readonly plan: StepPlan;
  readonly steps: number;
  readonly maps: readonly PlannedMap[];
  /** The same, opened. */
  readonly inputs: readonly MapInput[];
}

/** Runs the steps that come before `step`, which counts from 1. */
export async function viewOf(job: InspectedJob, step: number | "last"): Promise<View> {
  const plans = await loadPlans(job);
  const plan = step === "last" ? plans.at(-1) : plans[step - 1];
  if (!plan) throw new UsageError(`there is no step ${step}: the job has ${plans.length}, counted from 1`);
  const run = new InspectedRun(job, plans);
  await run.driver.run(plan.step);
  if (run.driver.next !== plan) throw new UsageError(`step ${step} does not run, since its loop converges before it`);
  const maps = await run.driver.planMaps(plan);
  const inputs = maps.map((map) => run.runner.inputOf(plan, { ...map, kind: "map" }));
  return { run, plan, steps: plans.length, maps, inputs };
}

export interface MapWatcher {
  /** Called before each record is mapped, and with nothing when a split has no more. */
  record(record: Batch<unknown, unknown> | undefined): void;
  pair(key: unknown, value: unknown): void;
}

/** Runs the mapper of one task, with nothing after it. */
export function watchMap(
  { run, plan }: View,
  index: number,
  { source, splits }: MapInput,
  watcher: MapWatcher,
  output = NO_OUTPUT,
): Promise<void> {
  let current: Batch<unknown, unknown> | undefined;
  const input: Source["input"] = {
    textual: source.input.textual,
    async *read(file, split, conf) {
      for await (current of source.input.read(file, split, conf)) yield current;
      watcher.record(undefined);
    },
  };
  const { spec } = plan;
  const sink: Sink = {
    types: spec,
    emit: (key, value) => watcher.pair(spec.key.copy(key), spec.value.copy(value)),
    emitBytes(view, start, end, value) {
      spec.key.byteString!.check(view, start, end);
      sink.emit(spec.key.byteString!.decode(bufferOf(view), start, end), value);
    },
  };
  return run.withTask(plan, "map", index, output, (task) =>
    runMapper(task, { source: { ...source, input }, splits }, sink, () => watcher.record(current)),
  );
}

/** A record's key and value. Only some formats say what types they give. */
export function shownRecord({ input }: Source, { key, value }: Batch<unknown, unknown>): [string, string] {
  const side = (type: Type<unknown> | undefined, given: unknown): string =>
    type ? shown(type, given) : shownUntyped(given);
  return [side(input.types?.key, key), side(input.types?.value, value)];
}

/** What reduce would call the key: with `groupBy`, the fields of its group. */
export function shownGroup({ group, spec }: StepPlan, key: unknown): string {
  return shown(group ?? spec.key, key);
}

/** The type of the values that `InspectedRun.walk` gives. */
export function sentType({ fold, spec }: StepPlan): Type<unknown> {
  return fold?.result ?? spec.value;
}
