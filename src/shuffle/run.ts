// A run is one sorted spill: blocks of records, then an index of the blocks.
//
//   block     = length of its records, their checksum (u32 each) | record...
//   record    = length(key length + 1) length(value length) key value
//             | 00 length(value length) value          the key of the record before, in the same block
//   index     = entry... separator...
//   entry     = where the block starts (f64) | its checksum | where its separator ends, among the separators (u32 each)
//
// Numbers are little-endian, and a length is as in kernels/assembly/bytes.ts. A block's separator is a start of its
// first key, long enough to be no less than the key before.
//
// A key starts with its partition, so a partition is just a range of keys. One that is empty costs nothing, and
// neither a run's size nor the time to write it grows with the number of reducers.
import { KiB } from "../sizes.ts";

/** A reader of a range also reads the rest of its first and last blocks, so they are small. */
export const BLOCK_BYTES = 16 * KiB;
export const INDEX_ENTRY_BYTES = 16;
/** Separators are cut here, so no bound of a range may be longer. */
export const MAX_BOUND_BYTES = KiB;

export interface Run {
  readonly name: string;
  readonly blocks: number;
  /** Where the index starts, which is also the size of the blocks. */
  readonly index: number;
  readonly size: number;
  /** The CRC-32 of the index, and so of all the blocks' checksums. */
  readonly checksum: number;
  readonly records: number;
  /** With its header. More than BLOCK_BYTES only if one record is. */
  readonly largestBlock: number;
  /** Set if a reducer is to get its values before those of the runs without it, as it does a join's right side. */
  readonly leads?: boolean | undefined;
}

/** Runs that are in input order, in the order that a reducer is to get their values. */
export function leadersFirst(runs: readonly Run[]): Run[] {
  return [...runs.filter(({ leads }) => leads), ...runs.filter(({ leads }) => !leads)];
}

/** The keys from `from` up to but not including `to`, in byte order. A missing bound is open. */
export interface KeyRange {
  readonly from?: Uint8Array | undefined;
  readonly to?: Uint8Array | undefined;
}

/** How many bytes at the start of a key hold its partition. */
export function partitionBytesFor(partitions: number): number {
  return partitions <= 1 ? 0 : Math.ceil(Math.log2(partitions) / 8);
}

export function rangeOfPartition(partition: number, partitions: number): KeyRange {
  const boundOf = (number: number): Buffer => {
    const bound = Buffer.alloc(partitionBytesFor(partitions));
    bound.writeUIntBE(number, 0, bound.length);
    return bound;
  };
  return {
    from: partition > 0 ? boundOf(partition) : undefined,
    to: partition + 1 < partitions ? boundOf(partition + 1) : undefined,
  };
}
