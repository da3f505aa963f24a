// Prints one stage of a job as lines of text. Runs go to disk and lines go out as they come, so memory is bounded.

import { dirname, join } from "node:path";
import { runsOf } from "../../driver/driver.ts";
import { escapeControlChars, preview } from "../../errors.ts";
import type { Batch } from "../../job/input-format.ts";
import type { RecordWriter } from "../../job/output-format.ts";
import type { Run } from "../../shuffle/run.ts";
import { local } from "../../storage/local.ts";
import { NO_OUTPUT } from "../../task/attempt-files.ts";
import type { OutputFile } from "../../task/outputs.ts";
import type { StepPlan } from "../../task/plan.ts";
import { operationsOf } from "../../task/plan.ts";
import { pairLine, shown } from "../format.ts";
import type { InspectedJob } from "../inspected-job.ts";
import { combines, withoutCombiner } from "../inspected-job.ts";
import { displayOf, resultTypes, shownRecord } from "./display.ts";
import { isKeyless, isPlanned, notesOn, notingKeys } from "./flow-steps.ts";
import { Lineage } from "./lineage.ts";
import type { Stage } from "./names.ts";
import { Screen } from "./screen.ts";
import { type View, viewOf, watchMap } from "./view.ts";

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
  const { stage, named, step = stage === "reduce" ? { output: named } : "first", limit = Infinity } = settings;
  const view = await viewOf(job, step);
  const screen = new Screen(limit);
  const printer = new StagePrinter(view, settings, screen);
  printer.remarks.push(...introduction(view, settings));
  try {
    // What came before a failure is often the clue to it.
    await printer.print().finally(() => screen.flush());
  } catch (error) {
    if (!screen.full) throw error;
  }
  return printer.remarks;
}

function introduction({ plan, plans }: View, { stage, step, named }: StageSettings): string[] {
  const remarks: string[] = [];
  if (plans.length > 1 && step === undefined) {
    const { map, reduce } = operationsOf(plan);
    const place = `this is step ${plan.step + 1} of ${plans.length}`;
    remarks.push(
      plan.spec.flow
        ? `${place} (${[...map, ...reduce].join(", ")}). --step picks another, and howdah explain lists them`
        : `${place}. --step picks another`,
    );
  }
  remarks.push(...notesOn(plan));
  const others = plans.flatMap((other) => (other === plan ? [] : (other.spec.flow?.writes?.folder ?? [])));
  if (stage === "reduce" && step === undefined && named === undefined && others.length > 0)
    remarks.push(`the flow also has the outputs ${preview(others)}. --named shows one`);
  return remarks;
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
    const { display } = this.view;
    const wanted = this.settings.key;
    return wanted === undefined || wanted === shown(display.key, key) || wanted === shown(display.group, key);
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

  /** As `#wanted`. A flow's step without a shuffle has no keys, so the first fields of a record serve. */
  #emitsWanted(key: unknown, value: unknown): boolean {
    const { plan, display } = this.view;
    const wanted = this.settings.key;
    if (wanted === undefined || !isKeyless(plan)) return this.#wanted(key);
    return leads(wanted, shown(display.value, value));
  }

  /** With a key, the records for which map emits it. Without one map does not run, so its faults hide nothing. */
  async records(): Promise<void> {
    const { plan, plans, inputs } = this.view;
    const all = this.settings.key === undefined;
    for (const [index, { source, splits }] of inputs.entries()) {
      const lineage = new Lineage<{ unprinted: string | undefined }>();
      const print = (records: typeof lineage.current): void => {
        for (const record of records) {
          if (record.unprinted !== undefined) this.screen.line(record.unprinted);
          record.unprinted = undefined;
        }
      };
      const record = (batch: Batch<unknown, unknown> | undefined): void => {
        lineage.current = batch ? [{ unprinted: shownRecord(plans, plan, source, batch).join("\t") }] : [];
        if (all) print(lineage.current);
      };
      const input = { source: all ? { ...source, map() {} } : lineage.follow(plan, source), splits };
      const pair = (key: unknown, value: unknown): void => {
        const origins = lineage.ofPair();
        if (this.#emitsWanted(key, value)) print(origins);
      };
      await watchMap(this.view, index, input, { record, pair });
    }
  }

  async map(): Promise<void> {
    const { display } = this.view;
    const pair = (key: unknown, value: unknown): void => {
      if (this.#emitsWanted(key, value))
        this.screen.line(pairLine(display, shown(display.key, key), shown(display.value, value)));
    };
    for (const [index, input] of this.view.inputs.entries()) {
      await watchMap(this.view, index, input, { record() {}, pair });
    }
  }

  async combine(): Promise<void> {
    const { run, plan, maps } = this.view;
    if (!combines(plan)) {
      const cause = isPlanned(plan)
        ? "only count and aggregate combine, so this step's"
        : "the job has no combiner, so its";
      this.remarks.push(`${cause} pairs leave each task as they are, sorted`);
    }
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
    const display = displayOf(plan);
    const types = { key: display.key, value: display.sent };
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
    const { group, listed } = displayOf(plan);
    for (let partition = 0; partition < plan.reducers; partition++) {
      await this.view.run.walk(plan, runs, partition, "group", (key, values) => {
        if (!this.#wanted(key)) return;
        this.screen.text(shown(group, key));
        let separator = "\t";
        for (const value of values) {
          this.screen.text(separator + listed(value));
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
    const { key: wanted } = this.settings;
    const { named = "part" } = this.settings.named === plan.spec.flow?.writes?.folder ? {} : this.settings;
    const isFlow = isPlanned(plan);
    // A flow's results have no keys. One is wanted if it starts with the key, or was made from the key's group.
    let inWantedGroup = false;
    const accepts = ({ types }: OutputFile, key: unknown, value: unknown): boolean =>
      wanted === undefined ||
      inWantedGroup ||
      leads(wanted, isFlow ? shown(resultTypes(plan, types).value, value) : shown(types.key, key));
    const others = new Set<string>();
    const open = (file: OutputFile): RecordWriter<unknown, unknown> => {
      if (file.base === named) return this.#counting(file, this.#writer(file), accepts);
      if (isFlow && named === "part")
        return this.#counting(file, this.#lines(file, `${escapeControlChars(dirname(file.base))}\t`), accepts);
      if (file.base !== "part") others.add(file.base);
      return NO_OUTPUT.open(file);
    };
    Object.assign(run.observer, { output: { ...NO_OUTPUT, open }, takesStep: plan.step });
    if (isFlow && plan.reducers > 0 && wanted !== undefined) {
      run.observer.plan = (own) =>
        notingKeys(own, (key) => {
          inWantedGroup = this.#wanted(key);
        });
    }
    await run.driver.run(plan.step + 1);
    if (others.size > 0) this.remarks.push(`the job also wrote to ${preview([...others].sort())}. --named shows one`);
    else if (isFlow && named !== "part" && wanted === undefined && this.screen.empty)
      this.remarks.push(`the flow wrote nothing to ${preview(named)}`);
  }

  /** The job's own format, unless that writes nothing or a SequenceFile. */
  #writer(file: OutputFile): RecordWriter<unknown, unknown> {
    const { format, types } = file;
    if (format.fileless || format.compressesItself) return this.#lines(file, "");
    return format.open(this.screen, types, this.view.plan.conf);
  }

  /** `prefix` tells apart the files of partitionBy, whose records come mixed. */
  #lines(file: OutputFile, prefix: string): RecordWriter<unknown, unknown> {
    const { screen } = this;
    const types = resultTypes(this.view.plan, file.types);
    return {
      write: (key, value) =>
        screen.text(`${prefix}${pairLine(types, shown(types.key, key), shown(types.value, value))}\n`),
      close: () => screen.flush(),
    };
  }

  #counting(
    file: OutputFile,
    writer: RecordWriter<unknown, unknown>,
    accepts: (file: OutputFile, key: unknown, value: unknown) => boolean,
  ): RecordWriter<unknown, unknown> {
    const close = (): void => writer.close();
    const write = (key: unknown, value: unknown): void => {
      if (!accepts(file, key, value)) return;
      writer.write(key, value);
      this.screen.count(close);
    };
    return { write, close };
  }
}

/** Whether `fields` are a key, or its first fields. */
function leads(fields: string, key: string): boolean {
  return key === fields || key.startsWith(`${fields}\t`);
}
