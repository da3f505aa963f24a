// One run of a whole job on the sample, with the work divided in a chosen way.

import { runsOf } from "../../driver/driver.ts";
import type { FinishedTask } from "../../driver/step-record.ts";
import { totalOf } from "../../driver/tally.ts";
import type { Settings } from "../../job/configuration.ts";
import type { Run } from "../../shuffle/run.ts";
import type { FileEntry } from "../../storage/file-system.ts";
import { loadPlans } from "../../task/attempt.ts";
import { NO_OUTPUT } from "../../task/attempt-files.ts";
import type { JobSource } from "../../task/job-source.ts";
import type { OutputFolder } from "../../task/outputs.ts";
import type { StepPlan } from "../../task/plan.ts";
import { withReducers } from "../../task/plan.ts";
import { inputOf } from "../excerpt.ts";
import { pairLine, shown } from "../format.ts";
import type { CustomMap, InspectedJob } from "../inspected-job.ts";
import { customMap, InspectedRun, withoutCombiner } from "../inspected-job.ts";
import { type Portion, type Sample, sampleOf } from "./sample.ts";

/** What is not given is as the job has it, with a task for each file and one worker. */
export interface Division {
  /** Map tasks for each file. */
  readonly pieces?: number;
  /** Whether the files of an input share a task, as small ones do in a run. */
  readonly packed?: boolean;
  /** Tasks take turns among this many copies of the job's module, as they would among threads. */
  readonly workers?: number;
  /** 0 leaves out aggregators' combining too. */
  readonly combinePasses?: number;
  readonly bufferBytes?: number;
  readonly conf?: Settings;
  readonly reducers?: { readonly step: number; readonly count: number };
}

export interface Row {
  readonly key: string;
  /** The whole record. */
  readonly line: string;
}

/** A key, or a group, that reached more than one reducer. */
export interface Separation {
  readonly step: number;
  readonly key: string;
  readonly partitions: readonly [number, number];
}

export interface Outcome {
  /** The records of each output by its name, with the files joined in order. The parts are `part`. */
  readonly outputs: Map<string, Row[]>;
  /** Whether some step left out some of the user's input. */
  partial: boolean;
  /** At most one for each step. */
  readonly separations: Separation[];
  /** Of the first step: the records that map read, and a digest of what it sent on. */
  readonly first: { records: number; digest: string };
}

let copies = 0;

/** Node loads a module once for each URL, so another URL gives the job module-level variables of its own. */
function freshCopy({ name, bundle, url }: JobSource): JobSource {
  const mark = `copy=${copies++}`;
  return bundle ? { name, bundle: { ...bundle, code: `${bundle.code}\n// ${mark}` } } : { name, url: `${url}?${mark}` };
}

export async function runTrial(job: InspectedJob, sample: Sample, division: Division): Promise<Outcome> {
  const workers: StepPlan[][] = [];
  while (workers.length < (division.workers ?? 1)) workers.push(await variedPlans(job, division));
  const budget = { ...job.budget, workers: 1, bufferBytes: division.bufferBytes ?? job.budget.bufferBytes };
  return new Trial({ ...job, budget }, workers, sample, division).run();
}

async function variedPlans(job: InspectedJob, { combinePasses, reducers, ...division }: Division): Promise<StepPlan[]> {
  const conf = { ...job.conf, ...division.conf, ...(combinePasses && { "howdah.combine.passes": combinePasses }) };
  return (await loadPlans({ ...job, source: freshCopy(job.source), conf }))
    .map((plan) => (plan.step === reducers?.step ? withReducers(plan, reducers.count) : plan))
    .map((plan) => (combinePasses === 0 && plan.reducers > 0 ? withoutCombiner(plan) : plan));
}

/** What each map task of a step reads. */
export async function portionsOf(plan: StepPlan, sample: Sample, { pieces = 1, packed }: Division): Promise<Portion[]> {
  const portions = await sample.divide(pieces);
  if (!packed) return portions;
  return plan.sources.flatMap(({ input }, source) => {
    const own = portions.filter((portion) => portion.source === source);
    return input.taskPerSplit || own.length < 2 ? own : [{ source, excerpts: own.flatMap(({ excerpts }) => excerpts) }];
  });
}

class Trial {
  readonly #outcome: Outcome = {
    outputs: new Map(),
    partial: false,
    separations: [],
    first: { records: 0, digest: "" },
  };
  #turn = 0;

  readonly #output: OutputFolder = {
    ...NO_OUTPUT,
    open: ({ base, types }) => {
      const rows = this.#outcome.outputs.get(base) ?? [];
      this.#outcome.outputs.set(base, rows);
      const write = (key: unknown, value: unknown): void => {
        const text = shown(types.key, key);
        rows.push({ key: text, line: pairLine(types, text, shown(types.value, value)) });
      };
      return { write, close() {} };
    },
  };

  readonly #run: InspectedRun;

  constructor(
    readonly job: InspectedJob,
    /** The plans of each worker. */
    readonly workers: readonly (readonly StepPlan[])[],
    /** For the first step. */
    readonly sample: Sample,
    readonly division: Division,
  ) {
    this.#run = new InspectedRun(job, workers[0]!, {
      output: this.#output,
      plan: (plan, { kind }) => (kind === "sample" ? plan : workers[this.#turn++ % workers.length]![plan.step]!),
      planMaps: (plan, inputs) => this.#planMaps(plan, inputs),
      onMapped: (plan, tasks) => this.#onMapped(plan, tasks),
    });
  }

  async run(): Promise<Outcome> {
    await this.#run.driver.run();
    return this.#outcome;
  }

  async #planMaps(plan: StepPlan, inputs: readonly (readonly FileEntry[])[]): Promise<CustomMap[]> {
    const sample = plan.step === 0 ? this.sample : await sampleOf(this.job, plan, inputs, this.sample.bytes!);
    this.#outcome.partial ||= sample.partial;
    const portions = await portionsOf(plan, sample, this.division);
    return portions.map(({ source, excerpts }) => customMap(({ sources }) => inputOf(sources[source]!, excerpts)));
  }

  async #onMapped(plan: StepPlan, tasks: readonly FinishedTask[]): Promise<void> {
    const runs = runsOf(tasks);
    if (plan.step === 0) {
      const { records } = totalOf(tasks.map(({ success }) => success.report));
      Object.assign(this.#outcome.first, {
        records: records.MAP_INPUT_RECORDS,
        digest: runs.map(({ checksum }) => checksum).join(),
      });
    }
    if (plan.spec.partition && plan.reducers > 1) await this.#findSeparation(plan, runs);
  }

  async #findSeparation(plan: StepPlan, runs: readonly Run[]): Promise<void> {
    const homes = new Map<string, number>();
    let found: Separation | undefined;
    for (let partition = 0; partition < plan.reducers && !found; partition++) {
      await this.#run.walk(plan, runs, partition, "group", (value) => {
        const key = shown(plan.group ?? plan.spec.key, value);
        const home = homes.get(key) ?? partition;
        if (home !== partition) found ??= { step: plan.step, key, partitions: [home, partition] };
        homes.set(key, home);
      });
    }
    if (found) this.#outcome.separations.push(found);
  }
}
