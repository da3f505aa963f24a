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
import type { InspectedJob } from "../inspected-job.ts";
import { InspectedRun } from "../inspected-job.ts";
import { type Display, displayOf } from "./display.ts";
import { isPreview } from "./flow-steps.ts";

export interface View {
  readonly run: InspectedRun;
  readonly plan: StepPlan;
  readonly plans: readonly StepPlan[];
  readonly display: Display;
  readonly maps: readonly PlannedMap[];
  /** The same, opened. */
  readonly inputs: readonly MapInput[];
}

/** A number from 1, the first step, or the one that writes an output of a flow. Without such an output, the last. */
export type StepChoice = number | "first" | { readonly output: string | undefined };

function chosen(plans: readonly StepPlan[], step: StepChoice): StepPlan | undefined {
  if (typeof step === "number") return plans[step - 1];
  if (step === "first") return plans.find((plan) => !isPreview(plan));
  // The files of partitionBy are in folders below that of their output.
  const folder = step.output?.split("/")[0];
  return plans.find(({ spec }) => folder !== undefined && spec.flow?.writes?.folder === folder) ?? plans.at(-1);
}

/** Runs the steps that come before the chosen one. */
export async function viewOf(job: InspectedJob, step: StepChoice): Promise<View> {
  const plans = await loadPlans(job);
  const plan = chosen(plans, step);
  if (!plan) throw new UsageError(`there is no step ${step}: the job has ${plans.length}, counted from 1`);
  const run = new InspectedRun(job, plans);
  await run.driver.run(plan.step);
  if (run.driver.next !== plan) throw new UsageError(`step ${step} does not run, since its loop converges before it`);
  const maps = await run.driver.planMaps(plan);
  const inputs = maps.map((map) => run.runner.inputOf(plan, { ...map, kind: "map" }));
  return { run, plan, plans, display: displayOf(plan), maps, inputs };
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
