// Sends runs through Hadoop's shuffle a piece at a time, so that Hadoop never sees, compares or pays for a record.
// A map task makes one run for each reducer that it has records for.
//
//   key   = steering map kind piece      four bytes each, big-endian
//   value = by kind: a piece of the run; the Run, as JSON; the task's Report, as JSON; or nothing
//
// Hadoop sorts keys as bytes, which brings the pieces of each run together and the runs into input order.

import type { MergeSpace } from "../../../shuffle/merge.ts";
import { Merge } from "../../../shuffle/merge.ts";
import type { KeyCodec } from "../../../shuffle/record.ts";
import type { Run } from "../../../shuffle/run.ts";
import { rangeOfPartition } from "../../../shuffle/run.ts";
import type { RunSink } from "../../../shuffle/run-writer.ts";
import type { RunStore } from "../../../shuffle/store.ts";
import type { Report } from "../manifest.ts";
import type { PairReader, PairWriter } from "./pipes.ts";

const KINDS = { piece: 0, run: 1, report: 2, greeting: 3 } as const;

/** BinaryPartitioner's hash of four bytes is 31^4 plus their value as digits in base 31. */
function steering(partition: number, partitions: number): number[] {
  const value = (((partition - 31 ** 4) % partitions) + partitions) % partitions;
  return [3, 2, 1, 0].map((place) => Math.floor(value / 31 ** place) % 31);
}

export class BlockSender {
  constructor(
    readonly out: PairWriter,
    readonly map: number,
    readonly partitions: number,
  ) {}

  sendRuns(space: MergeSpace, keys: KeyCodec, runs: readonly Run[], keepAlive: () => void): void {
    for (let partition = 0; partition < this.partitions && runs.length > 0; partition++) {
      let piece = 0;
      const sink: RunSink = {
        create: () => "",
        append: (_name, bytes) => this.#send(partition, KINDS.piece, piece++, bytes),
      };
      const merge = new Merge(space, keys, runs, rangeOfPartition(partition, this.partitions));
      for (const run of merge.open(keepAlive, keepAlive).writeTo(sink))
        this.#send(partition, KINDS.run, 0, Buffer.from(JSON.stringify(run)));
      merge.close();
    }
  }

  /** A reducer passes it on, which saves the map task the JVM that writing a file would take. */
  sendReport(report: Report): void {
    this.#send(this.map % this.partitions, KINDS.report, 0, Buffer.from(JSON.stringify(report)));
  }

  /** Hadoop takes no notice of the progress of a reducer that was sent nothing, and would time it out. */
  greetReducers(): void {
    for (let partition = 0; partition < this.partitions; partition++)
      this.#send(partition, KINDS.greeting, 0, Buffer.alloc(0));
  }

  #send(partition: number, kind: number, piece: number, value: Uint8Array): void {
    const key = Buffer.alloc(16);
    key.set(steering(partition, this.partitions));
    for (const [i, number] of [this.map, kind, piece].entries()) key.writeUInt32BE(number, 4 + 4 * i);
    this.out.write(key, value);
  }
}

/** Saves the runs that the map tasks made for this reducer. */
export function receiveRuns(pairs: PairReader, store: RunStore, onReport: (report: Report) => void): Run[] {
  const runs: Run[] = [];
  let name = store.create();
  while (pairs.next()) {
    const { bytes, keyStart, valueStart, valueEnd } = pairs;
    const value = bytes.subarray(valueStart, valueEnd);
    const kind = bytes.readUInt32BE(keyStart + 8);
    if (kind === KINDS.piece) store.append(name, value);
    if (kind === KINDS.report) onReport(JSON.parse(value.toString()));
    if (kind !== KINDS.run) continue;
    runs.push({ ...JSON.parse(value.toString()), name });
    name = store.create();
  }
  return runs;
}
