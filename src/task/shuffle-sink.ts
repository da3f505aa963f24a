// Encodes what a mapper emits, gives it a partition, and hands it to a collector.
import { HowdahError, preview } from "../errors.ts";
import { type Collector, type CollectorSetup, SortingCollector } from "../shuffle/collector.ts";
import { FoldingCollector } from "../shuffle/folding-collector.ts";
import { GroupingCollector } from "../shuffle/grouping-collector.ts";
import { TAG_BYTES } from "../shuffle/key-batch.ts";
import { KeyCodec } from "../shuffle/record.ts";
import type { Run } from "../shuffle/run.ts";
import { ByteWriter } from "../types/byte-writer.ts";
import { bufferOf } from "../types/bytes.ts";
import { isThenable } from "./callbacks.ts";
import { jobFailure } from "./failure.ts";
import { KeyWatcher } from "./heavy-keys.ts";
import type { StepPlan } from "./plan.ts";
import type { Sink, Task } from "./task.ts";
import { type Bounds, rangePartitioner } from "./total-order.ts";

/** A pair whose partition is still a promise, or that was emitted after such a pair. */
interface Waiting {
  readonly partition: unknown;
  readonly key: unknown;
  readonly value: unknown;
}

/** Hadoop's HashPartitioner. With `groupBy` it hashes the group's fields alone, so that a group stays together. */
function hashPartitioner({ keys, group, reducers }: StepPlan): CollectorSetup["partitionOf"] {
  const hashed = group ? new KeyCodec(group) : keys;
  return (source, start, end) => (hashed.hash(source, start, end) & 0x7fffffff) % reducers;
}

export class ShuffleSink implements Sink {
  readonly types: Sink["types"];
  readonly #task: Task;
  readonly #keys: KeyCodec;
  readonly #collector: Collector;
  /** The job's own. As in Hadoop, it is not asked when there is one reducer. */
  readonly #partition: StepPlan["spec"]["partition"];
  readonly #key = new ByteWriter();
  readonly #watcher = new KeyWatcher();
  #waiting: Waiting[] = [];
  #view: DataView | undefined;
  #viewLength = 0;

  constructor(task: Task, bounds: Bounds | undefined) {
    const { spec, keys, fold, reducers } = task.plan;
    const { buffer, store } = task.workspace;
    this.types = spec;
    this.#task = task;
    this.#keys = keys;
    this.#partition = reducers > 1 ? spec.partition : undefined;
    const hashed = reducers > 1 && !spec.partition ? hashPartitioner(task.plan) : undefined;
    const partitionOf = bounds ? rangePartitioner(task.plan, bounds) : hashed;
    const setup = { buffer, store, keys, partitions: reducers, partitionOf };
    this.#collector = fold
      ? new FoldingCollector(setup, fold, spec.value, (error, key) =>
          jobFailure("the aggregator", error, { key: preview(key) }),
        )
      : new (keys.type.byteOrdered ? GroupingCollector : SortingCollector)(setup, spec.value);
  }

  emit(key: unknown, value: unknown): void {
    if (this.#partition) this.#emitPartitioned(key, value);
    else this.#collect(0, key, value);
  }

  emitBytes(view: DataView, start: number, end: number, value: unknown, unchecked: boolean): void {
    if (this.#partition) {
      this.#keys.byteString!.check(view, start, end);
      this.#emitPartitioned(this.#keys.byteString!.decode(bufferOf(view), start, end), value);
      return;
    }
    if (view !== this.#view) {
      this.#view = view;
      this.#viewLength = view.byteLength;
    }
    if (start + TAG_BYTES <= this.#viewLength) {
      this.#add(0, view, start, end, value, unchecked);
    } else {
      // The collector reads past a short key, and this view ends too soon.
      this.#key.length = 0;
      this.#key.range(view, start, end);
      this.#add(0, this.#key.view, 0, end - start, value, unchecked);
    }
  }

  #collect(partition: number, key: unknown, value: unknown): void {
    const out = this.#key;
    out.length = 0;
    this.#keys.write(key, out);
    this.#add(partition, out.view, 0, out.length, value, false);
  }

  #add(partition: number, key: DataView, start: number, end: number, value: unknown, unchecked: boolean): void {
    this.#collector.add(partition, key, start, end, value, unchecked);
    this.#task.records.MAP_OUTPUT_RECORDS++;
    if (--this.#watcher.countdown === 0) this.#watcher.draw(key, start, end);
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
      this.#collect(this.#checked(partition, key), key, value);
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
      this.#collect(this.#checked(await partition, key), key, value);
    this.#waiting = [];
  }

  /** Spills what is left, and returns the runs in order. */
  finish(): Run[] {
    const { records, shuffle, plan } = this.#task;
    const runs = this.#collector.finish();
    this.#task.heavyKeys = this.#watcher.heaviest(plan);
    shuffle.spills += runs.length;
    shuffle.spillSeconds += this.#collector.spillSeconds;
    for (const run of runs) shuffle.spilledBytes += run.size;
    if (plan.fold) {
      records.COMBINE_INPUT_RECORDS += records.MAP_OUTPUT_RECORDS;
      for (const run of runs) records.COMBINE_OUTPUT_RECORDS += run.records;
    }
    return runs;
  }
}
