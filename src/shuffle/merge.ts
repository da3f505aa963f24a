// A range of many runs, in key order. When there are too many to read at once, some are merged to disk first.
import type { Arena } from "../kernels/heap.ts";
import { Merger } from "./merger.ts";
import type { KeyCodec } from "./record.ts";
import type { KeyRange, Run } from "./run.ts";
import { leadersFirst } from "./run.ts";
import { Segment } from "./run-reader.ts";
import type { RunStore } from "./store.ts";

export interface MergeLimits {
  /** The most runs to read at once. */
  readonly fanIn: number;
  /** The memory for their blocks. */
  readonly mergeBytes: number;
}

/** The memory and the storage that a merge works in. */
export interface MergeSpace extends MergeLimits {
  readonly arena: Arena;
  readonly store: RunStore;
}

export class Merge {
  /** How many merges to disk there were. */
  intermediateMerges = 0;
  readonly #segments: Segment[];
  /** The runs of earlier passes. */
  readonly #temporary = new Set<Run>();
  #folded = 0;
  #merger: Merger | undefined;

  constructor(
    readonly space: MergeSpace,
    readonly keys: KeyCodec,
    runs: readonly Run[],
    readonly range: KeyRange = {},
  ) {
    this.#segments = leadersFirst(runs)
      .map((run) => Segment.of(space.store, run, range))
      .filter(({ bytesLeft }) => bytesLeft > 0);
  }

  /**
   * `onRead` hears of the bytes that the returned merger takes in, and `onWork` of any that are read before that.
   * With `codes`, each merger folds cells.
   */
  open(onRead: (bytes: number) => void, onWork: () => void, codes?: number): Merger {
    const segments = this.#segments;

    // Only neighbours are merged, and the result takes their place: that keeps equal keys in input order.
    for (let start = 0; this.#takeFrom(0) < segments.length; start++) {
      if (start >= segments.length - 1) start = 0;
      // Merge no more than it takes for the rest to fit.
      const excess = segments.length - this.space.fanIn;
      const count = Math.min(this.#takeFrom(start), excess > 0 ? excess + 1 : Infinity);
      segments.splice(start, count, ...this.#mergeToDisk(segments.slice(start, start + count), onWork, codes));
    }
    this.#merger = new Merger(segments, { ...this.space, keys: this.keys, range: this.range, codes, onRead });
    this.#merger.folded = this.#folded;
    return this.#merger;
  }

  /** Gives up the memory, and removes the temporary runs. */
  close(): void {
    this.#merger?.close();
    this.#merger = undefined;
    this.#remove(this.#segments);
  }

  /** How many segments from `start` on can be read together. Two always can. */
  #takeFrom(start: number): number {
    const { fanIn, mergeBytes } = this.space;
    let count = 0;
    let bytes = 0;
    for (; start + count < this.#segments.length && count < fanIn; count++) {
      bytes += this.#segments[start + count]!.run.largestBlock;
      if (bytes > mergeBytes && count >= 2) break;
    }
    return count;
  }

  #mergeToDisk(segments: readonly Segment[], onRead: () => void, codes: number | undefined): Segment[] {
    const merger = new Merger(segments, { ...this.space, keys: this.keys, range: this.range, codes, onRead });
    const runs = merger.writeTo(this.space.store);
    this.#folded += merger.folded;
    merger.close();
    this.#remove(segments);
    this.intermediateMerges++;
    for (const run of runs) this.#temporary.add(run);
    return runs.map((run) => new Segment(this.space.store, run));
  }

  #remove(segments: readonly Segment[]): void {
    for (const { run } of segments) if (this.#temporary.delete(run)) this.space.store.remove(run.name);
  }
}
