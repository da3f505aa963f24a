// Sends runs through Hadoop's shuffle a block at a time, so that Hadoop never sees, compares or pays for a record.
//
//   key   = steering map run block      four bytes each, big-endian
//   value = the records of a block; or, if the run is NOTES, JSON or nothing
//
// Hadoop sorts keys as bytes, which brings the blocks of each run together and the runs into input order.
import type { Run } from "../../../shuffle/run.ts";
import { RunWriter } from "../../../shuffle/run-writer.ts";
import { Segment } from "../../../shuffle/segment.ts";
import type { RunStore } from "../../../shuffle/store.ts";
import { ByteReader } from "../../../types/byte-reader.ts";
import type { Report } from "../manifest.ts";
import type { PairReader, PairWriter } from "./pipes.ts";

const NOTES = 2 ** 32 - 1;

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

  sendRuns(store: RunStore, runs: readonly Run[]): void {
    const reader = new ByteReader();
    for (const [number, run] of runs.entries()) {
      for (let partition = 0; partition < this.partitions; partition++) {
        const segment = new Segment(store, run, partition);
        for (let block = 0; block < segment.blocks; block++) {
          const { bytes, end } = segment.load(block, reader);
          this.#send(partition, number, block, bytes.subarray(0, end));
        }
      }
    }
  }

  /** A reducer passes it on, which saves the map task the JVM that writing a file would take. */
  sendReport(report: Report): void {
    this.#send(this.map % this.partitions, NOTES, 0, Buffer.from(JSON.stringify(report)));
  }

  /** Hadoop takes no notice of the progress of a reducer that was sent nothing, and would time it out. */
  greetReducers(): void {
    for (let partition = 0; partition < this.partitions; partition++) this.#send(partition, NOTES, 1, Buffer.alloc(0));
  }

  #send(partition: number, run: number, block: number, value: Uint8Array): void {
    const key = Buffer.alloc(16);
    key.set(steering(partition, this.partitions));
    for (const [i, number] of [this.map, run, block].entries()) key.writeUInt32BE(number, 4 + 4 * i);
    this.out.write(key, value);
  }
}

/** Rebuilds this reducer's share of each run, as a run of one partition. */
export function receiveRuns(pairs: PairReader, store: RunStore, onReport: (report: Report) => void): Run[] {
  const runs: Run[] = [];
  let writer: RunWriter | undefined;
  while (pairs.next()) {
    const { bytes, keyStart, valueStart, valueEnd } = pairs;
    const value = bytes.subarray(valueStart, valueEnd);
    if (bytes.readUInt32BE(keyStart + 8) === NOTES) {
      if (value.length > 0) onReport(JSON.parse(value.toString()));
      continue;
    }
    if (bytes.readUInt32BE(keyStart + 12) === 0) {
      if (writer) runs.push(writer.finish());
      writer = new RunWriter(store, 1);
    }
    writer!.appendBlock(0, value);
  }
  return writer ? [...runs, writer.finish()] : runs;
}
