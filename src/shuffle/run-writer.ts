// Writes a run, whose layout is in run.ts.

import { crc32 } from "node:zlib";
import type { PairBatch } from "../kernels/batch.ts";
import type { Arena } from "../kernels/heap.ts";
import type { Kernels } from "../kernels/kernels.ts";
import { BLOCK_HEADER_BYTES, MAX_LENGTHS_BYTES } from "../kernels/layout.ts";
import { KiB } from "../sizes.ts";
import { ByteWriter } from "../types/byte-writer.ts";
import type { KeyCodec } from "./record.ts";
import type { Run } from "./run.ts";
import { BLOCK_BYTES, INDEX_ENTRY_BYTES, MAX_BOUND_BYTES } from "./run.ts";
import type { RunStore } from "./store.ts";

/** Blocks are gathered and written several at a time. */
const WRITE_BYTES = 256 * KiB;

export type RunSink = Pick<RunStore, "create" | "append">;

export class RunWriter {
  readonly #arena: Arena;
  readonly #kernels: Kernels;
  readonly #sink: RunSink;
  readonly #keys: KeyCodec;
  readonly #name: string;
  /** The kernels' description of the open block. */
  readonly #block: number;
  readonly #region: number;
  /** How much of the region holds finished blocks. */
  #filled = 0;
  /** Where the open block is: in the region, or in one of its own if it is huge. */
  #header: number | undefined;
  #written = 0;
  readonly #entries = new ByteWriter();
  readonly #separators = new ByteWriter();
  #records = 0;
  #largestBlock = 0;

  constructor(arena: Arena, sink: RunSink, keys: KeyCodec) {
    this.#arena = arena;
    this.#kernels = arena.heap.kernels;
    this.#sink = sink;
    this.#keys = keys;
    this.#name = sink.create();
    this.#block = arena.allocate(this.#kernels.openBlockBytes.value);
    this.#region = arena.allocate(WRITE_BYTES);
  }

  /** Pairs must come in key order. */
  write(batch: PairBatch, from: number, to: number): void {
    this.#records += to - from;
    for (let next = from; next < to; ) {
      if (this.#header !== undefined) next = this.#kernels.writePairs(this.#block, batch.address, next, to);
      if (next < to) this.#startBlock(batch, next);
    }
  }

  #startBlock(batch: PairBatch, first: number): void {
    const { type, partitionBytes } = this.#keys;
    const key = batch.keyStart(first);
    // The bytes of a key with an order of its own say nothing of its place, beyond its partition.
    const telling =
      this.#header !== undefined && type.byteOrdered
        ? this.#kernels.separatorLength(this.#block, key, batch.keyEnd(first))
        : 0;
    this.#endBlock();
    this.#separators.range(
      this.#arena.heap.view,
      key,
      key + Math.min(Math.max(telling, partitionBytes), MAX_BOUND_BYTES),
    );
    const size = Math.max(BLOCK_BYTES, BLOCK_HEADER_BYTES + MAX_LENGTHS_BYTES + batch.sizeOf(first));
    if (this.#filled + size > WRITE_BYTES) this.#flush();
    this.#header = size > WRITE_BYTES ? this.#arena.allocate(size) : this.#region + this.#filled;
    this.#kernels.openBlock(this.#block, this.#header, this.#header + size);
  }

  #endBlock(): void {
    const header = this.#header;
    if (header === undefined) return;
    const end = this.#kernels.blockEnd(this.#block);
    const entry = this.#entries.extend(INDEX_ENTRY_BYTES);
    this.#entries.view.setFloat64(entry, this.#written + this.#filled, true);
    this.#entries.view.setInt32(entry + 8, this.#kernels.sealBlock(header, end), true);
    this.#entries.view.setUint32(entry + 12, this.#separators.length, true);
    this.#largestBlock = Math.max(this.#largestBlock, end - header);
    if (header === this.#region + this.#filled) {
      this.#filled += end - header;
    } else {
      this.#append(this.#arena.heap.bytes.subarray(header, end));
      this.#arena.free(header);
    }
  }

  #flush(): void {
    if (this.#filled > 0) this.#append(this.#arena.heap.bytes.subarray(this.#region, this.#region + this.#filled));
    this.#filled = 0;
  }

  #append(bytes: Uint8Array): void {
    this.#sink.append(this.#name, bytes);
    this.#written += bytes.length;
  }

  /** Returns the run, or none if it has no records. */
  finish(): Run[] {
    this.#endBlock();
    const index = Buffer.concat([this.#entries.contents(), this.#separators.contents()]);
    const blockBytes = this.#written + this.#filled;
    // One call writes all of a small run.
    const rest = this.#arena.heap.bytes.subarray(this.#region, this.#region + this.#filled);
    if (this.#records > 0) this.#append(Buffer.concat([rest, index]));
    this.#arena.free(this.#block);
    this.#arena.free(this.#region);
    const blocks = this.#entries.length / INDEX_ENTRY_BYTES;
    const run = { name: this.#name, blocks, index: blockBytes, size: this.#written, checksum: crc32(index) };
    return this.#records > 0 ? [{ ...run, records: this.#records, largestBlock: this.#largestBlock }] : [];
  }
}
