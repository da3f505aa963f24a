// Prints one stage of a job as lines of text. Runs go to disk and lines go out as they come, so memory is bounded.

import { join } from "node:path";
import { runsOf } from "../../driver/driver.ts";
import { escapeControlChars, preview } from "../../errors.ts";
import type { Batch } from "../../job/input-format.ts";
import type { RecordWriter } from "../../job/output-format.ts";
import type { Run } from "../../shuffle/run.ts";
import { local } from "../../storage/local.ts";
import { NO_OUTPUT } from "../../task/attempt-files.ts";
import type { OutputFile } from "../../task/outputs.ts";
import type { StepPlan } from "../../task/plan.ts";
import { pairLine, shown, shownInList } from "../format.ts";
import type { InspectedJob } from "../inspected-job.ts";
import { combines, withoutCombiner } from "../inspected-job.ts";
import type { Stage } from "./names.ts";
import { Screen } from "./screen.ts";
import { sentType, shownGroup, shownRecord, type View, viewOf, watchMap } from "./view.ts";

export interface StageSettings {
  readonly stage: Stage;
  readonly step: number | undefined;
  readonly limit: number | undefined;
  /** A key as the stage shows it, or a group. */
  readonly key: string | undefined;
  /** Whether partition and shuffle come after the combiner. */
  readonly combine: boolean;
  /** The named output that reduce shows, in place of the parts. */
  readonly named: string | undefined;
}

/** Returns remarks for the user. */
export async function printStage(job: InspectedJob, settings: StageSettings): Promise<string[]> {
  const { stage, step = stage === "reduce" ? "last" : 1, limit = Infinity } = settings;
  const view = await viewOf(job, step);
  const screen = new Screen(limit);
  const printer = new StagePrinter(view, settings, screen);
  if (view.steps > 1 && settings.step === undefined) {
    printer.remarks.push(`this is step ${view.plan.step + 1} of ${view.steps}. --step picks another`);
  }
  try {
    // What came before a failure is often the clue to it.
    await printer.print().finally(() => screen.flush());
  } catch (error) {
    if (!screen.full) throw error;
  }
  return printer.remarks;
}

class StagePrinter {
  readonly remarks: string[] = [];

  constructor(
    readonly view: View,
    readonly settings: StageSettings,
    readonly screen: Screen,
  ) {}

  async print(): Promise<void> {
    const { stage, key } = this.settings;
    if (this.view.plan.reducers === 0 && ["combine", "partition", "shuffle"].includes(stage)) {
      this.remarks.push(`with no reducers there is no ${stage} stage: what map emits is the output`);
    } else {
      await this[stage]();
      if (key !== undefined && this.screen.empty) {
        this.remarks.push(`nothing here has the key ${preview(key)}. Spell it as the stage prints it without --key`);
      }
    }
  }

  #wanted(key: unknown): boolean {
    const { plan } = this.view;
    const wanted = this.settings.key;
    return wanted === undefined || wanted === shown(plan.spec.key, key) || wanted === shownGroup(plan, key);
  }

  splits(): void {
    for (const [index, { splits }] of this.view.inputs.entries()) {
      for (const { file, split } of splits) {
        this.screen.line(
          [index, escapeControlChars(file.name), split.start, Math.min(split.end, file.size)].join("\t"),
        );
      }
    }
  }

  /** With a key, the records for which map emits it. Without one map does not run, so its faults hide nothing. */
  async records(): Promise<void> {
    const all = this.settings.key === undefined;
    for (const [index, { source, splits }] of this.view.inputs.entries()) {
      let unprinted: string | undefined;
      const print = (): void => {
        if (unprinted !== undefined) this.screen.line(unprinted);
        unprinted = undefined;
      };
      const record = (batch: Batch<unknown, unknown> | undefined): void => {
        unprinted = batch && shownRecord(source, batch).join("\t");
        if (all) print();
      };
      const input = { source: all ? { ...source, map() {} } : source, splits };
      await watchMap(this.view, index, input, { record, pair: (key) => this.#wanted(key) && print() });
    }
  }

  async map(): Promise<void> {
    const { spec } = this.view.plan;
    const pair = (key: unknown, value: unknown): void => {
      if (this.#wanted(key)) this.screen.line(pairLine(spec, shown(spec.key, key), shown(spec.value, value)));
    };
    for (const [index, input] of this.view.inputs.entries()) {
      await watchMap(this.view, index, input, { record() {}, pair });
    }
  }

  async combine(): Promise<void> {
    const { run, plan, maps } = this.view;
    if (!combines(plan)) this.remarks.push("the job has no combiner, so its pairs leave each task as they are, sorted");
    const { bounds } = await run.driver.sample(plan, maps);
    for (const map of maps.entries()) {
      const runs = runsOf(await run.driver.map(plan, [map], bounds));
      await this.#pairs(plan, runs, () => map[0]);
      for (const { name } of runs) local.delete(join(run.runner.setup.folders.scratch, name));
    }
  }

  async partition(): Promise<void> {
    const { plan, runs } = await this.#mapAll();
    await this.#pairs(plan, runs, (partition) => partition);
  }

  async #pairs(plan: StepPlan, runs: readonly Run[], numberOf: (partition: number) => number): Promise<void> {
    const types = { key: plan.spec.key, value: sentType(plan) };
    for (let partition = 0; partition < plan.reducers; partition++) {
      await this.view.run.walk(plan, runs, partition, "key", (key, values) => {
        if (!this.#wanted(key)) return;
        const text = shown(types.key, key);
        for (const value of values) {
          this.screen.line(`${numberOf(partition)}\t${pairLine(types, text, shown(types.value, value))}`);
        }
      });
    }
  }

  async shuffle(): Promise<void> {
    const { plan, runs } = await this.#mapAll();
    for (let partition = 0; partition < plan.reducers; partition++) {
      await this.view.run.walk(plan, runs, partition, "group", (key, values) => {
        if (!this.#wanted(key)) return;
        this.screen.text(shownGroup(plan, key));
        let separator = "\t";
        for (const value of values) {
          this.screen.text(separator + shownInList(sentType(plan), value));
          separator = ",";
        }
        this.screen.line("");
      });
    }
  }

  async #mapAll(): Promise<{ plan: StepPlan; runs: Run[] }> {
    const { run, maps } = this.view;
    // The bounds are those of the real run, whether or not its combiner is shown.
    const { bounds } = await run.driver.sample(this.view.plan, maps);
    const plan = this.settings.combine ? this.view.plan : withoutCombiner(this.view.plan);
    return { plan, runs: runsOf(await run.driver.map(plan, [...maps.entries()], bounds)) };
  }

  async reduce(): Promise<void> {
    const { run, plan } = this.view;
    const { named = "part" } = this.settings;
    const others = new Set<string>();
    const open = (file: OutputFile): RecordWriter<unknown, unknown> => {
      if (file.base === named) return this.#writer(file);
      if (file.base !== "part") others.add(file.base);
      return NO_OUTPUT.open(file);
    };
    Object.assign(run.observer, { output: { ...NO_OUTPUT, open }, takesStep: plan.step });
    await run.driver.run(plan.step + 1);
    if (others.size > 0) this.remarks.push(`the job also wrote to ${preview([...others].sort())}. --named shows one`);
  }

  /** The job's own format, unless that writes nothing or a SequenceFile. */
  #writer({ format, types }: OutputFile): RecordWriter<unknown, unknown> {
    const { screen, settings } = this;
    const writer: RecordWriter<unknown, unknown> =
      format.fileless || format.compressesItself
        ? {
            write: (key, value) =>
              screen.text(`${pairLine(types, shown(types.key, key), shown(types.value, value))}\n`),
            close: () => screen.flush(),
          }
        : format.open(screen, types, this.view.plan.conf);
    const close = (): void => writer.close();
    return {
      write(key, value) {
        if (settings.key !== undefined && !leads(settings.key, shown(types.key, key))) return;
        writer.write(key, value);
        screen.count(close);
      },
      close,
    };
  }
}

/** Whether `fields` are a key, or its first fields. */
function leads(fields: string, key: string): boolean {
  return key === fields || key.startsWith(`${fields}\t`);
}
