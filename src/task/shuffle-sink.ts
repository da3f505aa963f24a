// Hands what a mapper emits to the collector that suits the job, with a partition for each pair.

import { HowdahError, preview } from "../errors.ts";
import { CellCollector } from "../shuffle/cell-collector.ts";
import type { Collector, CollectorSetup } from "../shuffle/collector.ts";
import { SortingCollector } from "../shuffle/collector.ts";
import type { FoldFailure } from "../shuffle/folding-collector.ts";
import { FoldingCollector } from "../shuffle/folding-collector.ts";
import { GroupingCollector } from "../shuffle/grouping-collector.ts";
import type { KeyCodec } from "../shuffle/record.ts";
import type { Run } from "../shuffle/run.ts";
import { sizeOf } from "../storage/file-system.ts";
import { bufferOf } from "../types/bytes.ts";
import { isThenable } from "./callbacks.ts";
import { jobFailure } from "./failure.ts";
import { KeyWatcher } from "./heavy-keys.ts";
import { partitionerOf } from "./partitioners.ts";
import type { StepPlan } from "./plan.ts";
import type { Sink } from "./sink.ts";
import type { Task } from "./task.ts";
import type { Bounds } from "./total-order.ts";

/** A pair whose partition is still a promise, or that was emitted after such a pair. */
interface Waiting {
  readonly partition: unknown;
  readonly key: unknown;
  readonly value: unknown;
}

function collectorFor({ spec, keys, fold }: StepPlan, setup: CollectorSetup): Collector {
  // The table tells keys apart by their bytes, and only cells may be folded out of order.
  const hashable = keys.type.byteOrdered;
  if (!fold) return hashable ? new GroupingCollector(setup, spec.value) : new SortingCollector(setup, spec.value);
  if (fold.cells) return new CellCollector(setup, fold, fold.cells, spec.value);
  const failure: FoldFailure = (error, key) => jobFailure("the aggregator", error, { key: preview(key) });
  if (hashable) return new FoldingCollector(setup, fold, spec.value, failure);
  return new SortingCollector(setup, {
    write: (value, out) => fold.state.write(fold.start(spec.value.copy(value)), out),
  });
}

export class ShuffleSink implements Sink {
  readonly types: Sink["types"];
  readonly emitWords: Sink["emitWords"];
  readonly emitBlock: Sink["emitBlock"];
  readonly emitRows: Sink["emitRows"];
  readonly #task: Task;
  readonly #keys: KeyCodec;
  readonly #collector: Collector;
  /** The job's own. As in Hadoop, it is not asked when there is one reducer. */
  readonly #partition: StepPlan["spec"]["partition"];
  readonly #watcher = new KeyWatcher();
  #waiting: Waiting[] = [];
  #counted = 0;

  constructor(task: Task, bounds: Bounds | undefined) {
    const { plan, workspace } = task;
    const { spec, keys, reducers } = plan;
    this.types = spec;
    this.#task = task;
    this.#keys = keys;
    this.#partition = reducers > 1 ? spec.partition : undefined;
    const partitioner = reducers > 1 && !spec.partition ? partitionerOf(plan, bounds, workspace.arena) : undefined;
    const collector = collectorFor(plan, { ...workspace, keys, partitioner, onBatch: this.#watcher.watch });
    this.#collector = collector;
    if (this.#partition) return;
    this.emitWords = (view, start, end, value) => collector.addWords(view, start, end, value);
    this.emitRows = (rows, steps) => collector.addRows(rows, steps);
    this.emitBlock = (block, { unit, value }) => collector.addBlock(block, unit, value);
  }

  emit(key: unknown, value: unknown): void {
    if (this.#partition) this.#emitPartitioned(key, value);
    else this.#collector.add(key, value);
  }

  emitBytes(view: DataView, start: number, end: number, value: unknown, unchecked: boolean): void {
    const form = this.#keys.byteString!;
    if (unchecked) form.check(view, start, end);
    if (this.#partition) this.#emitPartitioned(form.decode(bufferOf(view), start, end), value);
    else this.#collector.addBytes(view, start, end, value);
  }

  #emitPartitioned(given: unknown, givenValue: unknown): void {
    const { spec, reducers } = this.#task.plan;
    const key = spec.key.copy(given);
    const value = spec.value.copy(givenValue);
    const partition = this.#partition!(key, value, reducers);
    if (isThenable(partition) || this.#waiting.length > 0) {
      // `settle` reports a rejection when it gets there. Until then it must not count as unhandled.
      Promise.resolve(partition).catch(() => {});
      this.#waiting.push({ partition, key, value });
    } else {
      this.#collector.add(key, value, this.#checked(partition, key));
    }
  }

  #checked(partition: unknown, key: unknown): number {
    const { reducers } = this.#task.plan;
    if (Number.isInteger(partition) && (partition as number) >= 0 && (partition as number) < reducers)
      return partition as number;
    throw new HowdahError(
      `partition returned ${preview(partition)} for the key ${preview(key)}, but must return an integer from 0 to ${reducers - 1}`,
    );
  }

  settle(): Promise<void> | undefined {
    return this.#waiting.length > 0 ? this.#collectWaiting() : undefined;
  }

  async #collectWaiting(): Promise<void> {
    for (const { partition, key, value } of this.#waiting)
      this.#collector.add(key, value, this.#checked(await partition, key));
    this.#waiting = [];
  }

  /** Counts the pairs since the last call as a task's. */
  countFor({ records, plan }: Task): void {
    this.#collector.flush();
    const pairs = this.#collector.pairs - this.#counted;
    this.#counted += pairs;
    records.MAP_OUTPUT_RECORDS += pairs;
    if (plan.fold) records.COMBINE_INPUT_RECORDS += pairs;
  }

  /** Spills what is left, and returns the runs in order. */
  finish(): Run[] {
    const { records, shuffle, plan } = this.#task;

    this.countFor(this.#task);
    const runs = this.#collector.finish();
    this.#task.heavyKeys = this.#watcher.heaviest(plan);

    shuffle.spills += runs.length;
    shuffle.spillSeconds += this.#collector.spillSeconds;
    shuffle.spilledBytes += sizeOf(runs);
    if (plan.fold) for (const run of runs) records.COMBINE_OUTPUT_RECORDS += run.records;
    return runs;
  }
}
