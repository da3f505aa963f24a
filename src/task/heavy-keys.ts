// Estimates which keys a mapper emits most, from a sample that thins as it grows, at the price of a countdown.

import { crc32 } from "node:zlib";
import type { PairBatch } from "../kernels/batch.ts";
import { KeyCodec } from "../shuffle/record.ts";
import { KiB } from "../sizes.ts";
import { ByteWriter } from "../types/byte-writer.ts";
import { bufferOf } from "../types/bytes.ts";
import { printed } from "../types/type.ts";
import type { StepPlan } from "./plan.ts";

export interface HeavyKey {
  /** As text output shows it, shortened. */
  readonly key: string;
  /** How many pairs map emitted with it. */
  readonly records: number;
  /** If not, `records` is an estimate. */
  readonly exact: boolean;
}

const MAX_SAMPLES = 1024;
const MAX_SAMPLE_BYTES = 512 * KiB;
const LONGEST_KEY_BYTES = 8 * KiB;
const SHOWN_CHARACTERS = 120;

/** A key that was drawn less often than this may just have been lucky. */
const MIN_DRAWS = 10;

const KEPT_PER_TASK = 50;

export class KeyWatcher {
  /** How many pairs to pass before the next draw. */
  #skip = 0;
  #stride = 1;
  #random = 1;
  #bytes = new ByteWriter();
  /** Where each key of the sample starts and ends. Those that were thinned out may lie between. */
  readonly #spans = new Int32Array(2 * (MAX_SAMPLES + 1));
  #count = 0;

  /** Each key of the batch starts with `partitionBytes`. */
  readonly watch = (batch: PairBatch, partitionBytes: number): void => {
    let i = this.#skip;
    while (i < batch.count) i += this.#draw(batch.heap.view, batch.keyStart(i) + partitionBytes, batch.keyEnd(i));
    this.#skip = i - batch.count;
  };

  /** Returns how far on the next draw is. */
  #draw(view: DataView, start: number, end: number): number {
    if (end - start <= LONGEST_KEY_BYTES) {
      this.#spans[2 * this.#count] = this.#bytes.length;
      this.#bytes.range(view, start, end);
      this.#spans[2 * this.#count++ + 1] = this.#bytes.length;
    }
    if (this.#count > MAX_SAMPLES || this.#bytes.length > MAX_SAMPLE_BYTES) this.#thin();
    // An even stride would keep in step with a mapper that emits the same keys for each record.
    return 1 + Math.floor(this.#next() * (2 * this.#stride - 1));
  }

  #next(): number {
    this.#random = (Math.imul(this.#random, 1664525) + 1013904223) >>> 0;
    return this.#random / 2 ** 32;
  }

  #thin(): void {
    const spans = this.#spans;
    let kept = 0;
    for (let i = 0; i < this.#count; i++) {
      spans[2 * kept] = spans[2 * i]!;
      spans[2 * kept + 1] = spans[2 * i + 1]!;
      kept += Number(this.#next() >= 0.5);
    }
    this.#count = kept;
    this.#stride *= 2;
    if (this.#bytes.length > MAX_SAMPLE_BYTES / 4) this.#compact();
  }

  #compact(): void {
    const { view } = this.#bytes;
    const spans = this.#spans;
    this.#bytes = new ByteWriter();
    for (let i = 0; i < 2 * this.#count; i += 2) {
      const start = this.#bytes.length;
      this.#bytes.range(view, spans[i]!, spans[i + 1]!);
      spans[i] = start;
      spans[i + 1] = this.#bytes.length;
    }
  }

  /** How often each distinct key was drawn, by its first place among the spans. */
  #draws(): Map<number, number> {
    const text = bufferOf(this.#bytes.view).toString("latin1", 0, this.#bytes.length);
    const places = new Map<string, number>();
    const draws = new Map<number, number>();
    for (let i = 0; i < 2 * this.#count; i += 2) {
      const key = text.slice(this.#spans[i], this.#spans[i + 1]);
      const place = places.get(key) ?? i;
      if (place === i) places.set(key, i);
      draws.set(place, (draws.get(place) ?? 0) + 1);
    }
    return draws;
  }

  /** With `groupBy`, the heaviest groups. None if the keys cannot be printed. */
  heaviest(plan: StepPlan): HeavyKey[] {
    const keys = plan.group ? new KeyCodec(plan.group) : plan.keys;
    const draws = new Map<string, number>();
    const exact = this.#stride === 1;
    // Few keys need to be decoded, unless several can be one group.
    const least = exact || plan.group || !keys.type.byteOrdered ? 1 : MIN_DRAWS;
    try {
      for (const [place, count] of this.#draws()) {
        if (count < least) continue;
        const key = printed(keys.type, keys.read(this.#bytes, this.#spans[place]!, this.#spans[place + 1]!));
        draws.set(key, (draws.get(key) ?? 0) + count);
      }
    } catch {
      // A Writable key that never reaches text output needs no working toString, and a figure must not fail a run.
      return [];
    }
    const ranked = [...draws].filter(([, count]) => exact || count >= MIN_DRAWS).sort((a, b) => b[1] - a[1]);
    return ranked
      .slice(0, KEPT_PER_TASK)
      .map(([key, count]) => ({ key: shortened(key), records: count * this.#stride, exact }));
  }
}

/** Long keys often start alike, as URLs do. The checksum keeps their counts apart. */
function shortened(key: string): string {
  if (key.length <= SHOWN_CHARACTERS) return key;
  return `${key.slice(0, SHOWN_CHARACTERS).toWellFormed()}... (${crc32(key).toString(16)})`;
}

/** What a map task found, and how many pairs it emitted in all. */
export interface WatchedTask {
  readonly heavyKeys: readonly HeavyKey[];
  readonly emitted: number;
}

/** Adds up the lists of a job's map tasks. A key is left out if the lists may have missed more of it than they hold. */
export function heaviestOf(tasks: readonly WatchedTask[], count: number): HeavyKey[] {
  const totals = new Map<string, { records: number; exact: boolean; cleared: number }>();
  let unlisted = 0;
  for (const task of tasks) {
    const most = mostUnlisted(task);
    unlisted += most;
    for (const { key, records, exact } of task.heavyKeys) {
      const total = totals.get(key) ?? { records: 0, exact: true, cleared: 0 };
      totals.set(key, { records: total.records + records, exact: total.exact && exact, cleared: total.cleared + most });
    }
  }
  return [...totals]
    .filter(([, { records, cleared }]) => records > Math.max(unlisted - cleared, 1))
    .sort((a, b) => b[1].records - a[1].records)
    .slice(0, count)
    .map(([key, { records, exact, cleared }]) => ({ key, records, exact: exact && cleared === unlisted }));
}

/** About the most pairs that a task can have emitted with a key that it does not list. */
function mostUnlisted({ heavyKeys, emitted }: WatchedTask): number {
  const counted = heavyKeys.reduce((sum, { records, exact }) => sum + (exact ? records : 0), 0);
  if (counted === emitted) return 0;
  return heavyKeys[KEPT_PER_TASK - 1]?.records ?? Math.ceil((emitted * MIN_DRAWS) / MAX_SAMPLES);
}
