// Follows a few records through the real tasks of a step, and notes where each item came from.

import { runsOf } from "../../driver/driver.ts";
import { type Batch, batchOf } from "../../job/input-format.ts";
import type { Run } from "../../shuffle/run.ts";

import { NO_OUTPUT } from "../../task/attempt-files.ts";
import { withCallback } from "../../task/callbacks.ts";
import { Groups } from "../../task/groups.ts";
import { withMerge } from "../../task/merging.ts";
import type { OutputFolder } from "../../task/outputs.ts";
import { operationsOf } from "../../task/plan.ts";
import { reduceGroups } from "../../task/reducer.ts";
import { TaskContext } from "../../task/task-context.ts";
import { reduceTask } from "../../task/tasks.ts";
import { type Excerpt, head, inputOf, spread } from "../excerpt.ts";
import { shown } from "../format.ts";
import type { CustomMap, InspectedJob } from "../inspected-job.ts";
import { combines, customMap } from "../inspected-job.ts";
import { resultTypes, shownRecord } from "./display.ts";
import { isKeyless, isPlanned, notesOn, notingKeys } from "./flow-steps.ts";
import { Lineage } from "./lineage.ts";
import { type View, viewOf, watchMap } from "./view.ts";

/** A record, a pair, a group or a result. */
export interface Item {
  readonly id: number;
  readonly key: string;
  readonly value: string;
  /** Places in `Flow.keys` of the keys whose path it is on. */
  readonly keys: number[];
  /** The ids of the items that it was made from. */
  readonly from: readonly number[];
  /** The named output that it went to. */
  readonly named?: string;
}

export interface MapFlow {
  readonly index: number;
  readonly splits: readonly { readonly file: string; readonly start: number; readonly end: number }[];
  readonly records: Item[];
  readonly pairs: Item[];
  readonly combined: Item[];
}

export interface ReduceFlow {
  readonly index: number;
  readonly pairs: Item[];
  readonly groups: Item[];
  readonly results: Item[];
}

export interface Flow {
  readonly job: string;
  /** From 1. */
  readonly step: number;
  readonly steps: number;
  /** Whether its results are the job's. */
  readonly isOutput: boolean;
  /** Whether its map emits records without keys, as a flow's does unless a shuffle follows. */
  readonly isKeyless: boolean;
  /** The names of a flow's operations, before the shuffle and from it on. */
  readonly operations: { readonly map: readonly string[]; readonly reduce: readonly string[] };
  /** What the records do not show of the step, in clauses. */
  readonly notes: readonly string[];
  readonly combines: boolean;
  readonly reducers: number;
  /** With `groupBy`, the groups. */
  readonly keys: readonly string[];
  readonly maps: readonly MapFlow[];
  readonly reduces: readonly ReduceFlow[];
  /** What the page leaves out, in sentences. */
  readonly omissions: readonly string[];
}

export interface FlowSettings {
  readonly step: number | undefined;
  /** The most records to follow. */
  readonly limit: number;
}

/** How many map tasks share the records, when there are too many records to follow them all. */
const FEW_TASKS = 4;

/** A task may draw this many pairs or results for each record. */
const ITEMS_PER_RECORD = 10;
const MIN_ITEMS = 100;

/** Beyond this many, reducers that get and write nothing are left out. */
const FEW_REDUCERS = 8;

const LONGEST_TEXT = 200;

export async function traceFlow(job: InspectedJob, { step, limit }: FlowSettings): Promise<Flow> {
  const view = await viewOf(job, step ?? "first");
  const { plan, plans, display } = view;
  const tracer = new Tracer(view);
  await tracer.trace(await chooseRecords(view, limit, tracer.omissions), limit);
  return {
    job: job.source.name,
    step: plan.step + 1,
    steps: plans.length,
    isOutput: plan.last,
    isKeyless: isKeyless(plan),
    operations: operationsOf(plan),
    notes: notesOn(plan),
    combines: combines(plan),
    reducers: plan.reducers,
    keys: tracer.keys.map((key) => clipped(shown(display.group, key))),
    maps: tracer.maps,
    reduces: tracer.reduces,
    omissions: [...tracer.omissions],
  };
}

interface Choice {
  readonly index: number;
  readonly excerpts: readonly Excerpt[];
}

/** Every record if there are few. Otherwise the first records of a few tasks, from each of the job's inputs. */
async function chooseRecords({ plan, inputs }: View, limit: number, omissions: Set<string>): Promise<Choice[]> {
  /** Takes up to `left` records from the tasks, in order. */
  const take = async (indexes: readonly number[], left: number) => {
    const choices: { index: number; excerpts: Excerpt[] }[] = [];
    for (const index of indexes) {
      const { source, splits } = inputs[index]!;
      choices.push({ index, excerpts: [] });
      for (const split of splits) {
        const excerpt = await head(plan, source, split, { records: left, bytes: Infinity });
        if (excerpt.to > 0 || !excerpt.cut) choices.at(-1)!.excerpts.push(excerpt);
        if (excerpt.cut) return { choices, cut: true };
        left -= excerpt.to;
      }
    }
    return { choices, cut: false };
  };
  const indexes = [...inputs.keys()];
  const all = await take(indexes, limit);
  if (!all.cut && inputs.length <= Math.max(limit, FEW_TASKS)) return all.choices;
  if (!all.cut) {
    omissions.add("Map tasks with no records are left out.");
    return all.choices.filter(({ excerpts }) => excerpts.some(({ to }) => to > 0));
  }

  const ofSource = plan.sources.map((source) => indexes.filter((index) => inputs[index]!.source === source));
  const tasksEach = Math.ceil(FEW_TASKS / ofSource.length);
  const chosen = ofSource.flatMap((own) => spread(own, tasksEach)).slice(0, limit);
  const choices: Choice[] = [];
  for (const index of chosen) choices.push(...(await take([index], Math.floor(limit / chosen.length))).choices);
  const records = choices.flatMap(({ excerpts }) => excerpts).reduce((sum, { to }) => sum + to, 0);
  const tasks = chosen.length === inputs.length ? "each map task" : `${chosen.length} of ${inputs.length} map tasks`;
  omissions.add(`Only the first records of ${tasks} are followed, ${records} in all. The results are of those alone.`);
  return choices;
}

function clipped(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).toWellFormed()}…` : text;
}

class Tracer {
  readonly keys: unknown[] = [];
  readonly maps: MapFlow[] = [];
  readonly reduces: ReduceFlow[] = [];
  readonly omissions = new Set<string>();
  #count = 0;

  constructor(readonly view: View) {}

  async trace(choices: readonly Choice[], limit: number): Promise<void> {
    const { run, plan } = this.view;
    const replays: CustomMap[] = [];
    for (const choice of choices) replays.push(await this.#map(choice));
    if (plan.reducers === 0) return;

    const { bounds } = await run.driver.sample(plan, replays);
    const received: Item[][] = Array.from({ length: plan.reducers }, () => []);
    const runs: Run[] = [];
    for (const [i, map] of this.maps.entries()) {
      const own = runsOf(await run.driver.map(plan, [[map.index, replays[i]!]], bounds));
      await this.#send(map, own, received);
      runs.push(...own);
    }
    for (const [index, pairs] of received.entries()) {
      const reduce = { index, pairs, groups: [], results: [] };
      await this.#reduce(reduce, runs, Math.max(MIN_ITEMS, limit * ITEMS_PER_RECORD));
      if (pairs.length + reduce.results.length > 0 || plan.reducers <= FEW_REDUCERS) this.reduces.push(reduce);
      else this.omissions.add("Reducers with nothing to do are left out.");
    }
  }

  #item(key: string, value: string, keys: number[], from: readonly Item[]): Item {
    return { id: this.#count++, key: clipped(key), value: clipped(value), keys, from: from.map(({ id }) => id) };
  }

  /** The place in `keys` of a key's group. */
  #placeOf(key: unknown): number {
    const { group, spec } = this.view.plan;
    const place = this.keys.findIndex((known) => (group ?? spec.key).compare(known, key) === 0);
    return place >= 0 ? place : this.keys.push(key) - 1;
  }

  /** Runs the job's mapper once. Returns an input that emits the same pairs again, so that the page agrees with itself. */
  async #map({ index, excerpts }: Choice): Promise<CustomMap> {
    const { plan, plans, display } = this.view;
    const { source } = this.view.inputs[index]!;
    const splits = excerpts.map(({ file, split }) => ({
      file: file.name,
      start: split.start,
      end: Math.min(split.end, file.size),
    }));
    const map: MapFlow = { index, splits, records: [], pairs: [], combined: [] };
    const most = Math.max(MIN_ITEMS, ITEMS_PER_RECORD * excerpts.reduce((sum, { to }) => sum + to, 0));
    const emitted: [unknown, unknown][] = [];
    const lineage = new Lineage<Item>();
    const origin = (): readonly Item[] => lineage.current;
    const watcher = {
      record: (batch: Batch<unknown, unknown> | undefined) => {
        const [value, key = ""] = batch ? shownRecord(plans, plan, source, batch).toReversed() : [];
        lineage.current = value === undefined ? [] : [this.#item(key, value, [], [])];
        map.records.push(...origin());
      },
      pair: (key: unknown, value: unknown) => {
        const from = lineage.ofPair();
        if (emitted.length === most) {
          this.omissions.add("A map task emitted too many pairs to draw. Only its first are followed.");
          return;
        }
        const places = isKeyless(plan) ? [] : [this.#placeOf(key)];
        for (const { keys } of from) keys.push(...places.filter((place) => !keys.includes(place)));
        map.pairs.push(this.#item(shown(display.key, key), shown(display.value, value), places, from));
        emitted.push([key, value]);
      },
    };
    const followed = inputOf(lineage.follow(plan, source), excerpts);
    await watchMap(this.view, index, followed, watcher, this.#output(map.pairs, most, origin));
    this.maps.push(map);

    const input = {
      textual: false,
      async *read() {
        yield batchOf(emitted.map(([key, value]) => ({ key, value })));
      },
    };
    return customMap(() => ({ source: { ...source, input, map: undefined }, splits: excerpts.slice(0, 1) }));
  }

  /** Notes what leaves a map task for each reducer. */
  async #send(map: MapFlow, runs: readonly Run[], received: readonly Item[][]): Promise<void> {
    const { run, plan, display } = this.view;
    const unsent = new Set(map.pairs.filter(({ named }) => named === undefined));
    for (const [partition, pairs] of received.entries()) {
      await run.walk(plan, runs, partition, "key", (key, values) => {
        const place = this.#placeOf(key);
        const text = clipped(shown(display.key, key));
        for (const value of values) {
          const valueText = clipped(shown(display.sent, value));
          const inGroup = [...unsent].filter(({ keys }) => keys[0] === place);
          const ofKey = plan.group ? inGroup.filter((pair) => pair.key === text) : inGroup;
          let from: Item[];
          if (combines(plan)) {
            from = [this.#item(text, valueText, [place], ofKey)];
            map.combined.push(...from);
          } else {
            from = ofKey.filter((pair) => pair.value === valueText).slice(0, 1);
            unsent.delete(from[0]!);
          }
          pairs.push(this.#item(text, valueText, [place], from));
        }
      });
    }
  }

  async #reduce({ index, pairs, groups, results }: ReduceFlow, runs: readonly Run[], most: number): Promise<void> {
    const { run, plan, display } = this.view;
    await run.walk(plan, runs, index, "group", (key, values) => {
      const place = this.#placeOf(key);
      const list = Array.from(values, display.listed).join(", ");
      const from = pairs.filter(({ keys }) => keys[0] === place);
      groups.push(this.#item(shown(display.group, key), list, [place], from));
    });
    const groupsOf = (key: unknown): Item[] => groups.filter(({ keys }) => keys[0] === this.#placeOf(key));
    if (isPlanned(plan)) {
      // What comes after the last key, as the array of toArray does, is still put down to that key.
      let latest: Item[] = [];
      const noting = notingKeys(plan, (key) => {
        latest = groupsOf(key);
      });
      const output = this.#output(results, most, () => latest);
      return run.withTask(noting, "reduce", index, output, (task) => reduceTask(task, { runs, partition: index }));
    }
    // An aggregator and the identity keep the key, so a result says itself where it came from.
    if (plan.fold || !plan.spec.reduce) {
      const output = this.#output(results, most, groupsOf);
      return run.withTask(plan, "reduce", index, output, (task) => reduceTask(task, { runs, partition: index }));
    }

    // The job's own code may emit any key, so what counts is the group that it was working on.
    let current: Item[] | undefined;
    const output = this.#output(results, most, (_key, text) => current ?? groups.filter(({ key }) => key === text));
    await run.withTask(plan, "reduce", index, output, (task) =>
      withMerge(task, { runs, partition: index }, (cursor) => {
        const ctx = new TaskContext(task, task.outputs.part());
        return withCallback(plan.spec.reduce, "reduce", ctx, async (reduce) => {
          const noting: typeof reduce = (key, values) => {
            current = groupsOf(key);
            return reduce(key, values, ctx);
          };
          await reduceGroups("reduce", new Groups(task, cursor, plan.spec.value, plan.group), noting, ctx);
          current = undefined;
        });
      }),
    );
  }

  /** Adds whatever a task writes to `items`. */
  #output(items: Item[], most: number, originOf: (key: unknown, text: string) => readonly Item[]): OutputFolder {
    const open: OutputFolder["open"] = ({ base, types }) => ({
      write: (key, value) => {
        if (items.length >= most) {
          this.omissions.add("A task wrote too many results to draw. Only its first are shown.");
          return;
        }
        const own = resultTypes(this.view.plan, types);
        const text = shown(own.key, key);
        const from = originOf(key, text);
        const keys = [...new Set(from.flatMap((item) => item.keys))];
        items.push({
          ...this.#item(text, shown(own.value, value), keys, from),
          ...(base !== "part" && { named: base }),
        });
      },
      close() {},
    });
    return { ...NO_OUTPUT, open };
  }
}
