// A run is one sorted spill: a segment for each partition, then a directory.
//
//   run       = segment... directory
//   segment   = block... index             left out for an empty partition
//   index     = frame of int64s: where each block starts, and where the last one ends
//   directory = a frame for each partition, of two int64s: where its index starts and ends
//   block     = frame of records
//   record    = vlong(key length + 1) vlong(value length) key value
//             | 00 vlong(value length) value       the key of the record before, in the same block
//   frame     = contents, then their CRC-32 as an int32
//
// Everything but the Run itself stays on disk, so memory does not grow with spills times partitions.
import { KiB } from "../sizes.ts";

export const BLOCK_BYTES = 64 * KiB;
export const CHECKSUM_BYTES = 4;
export const DIRECTORY_ENTRY_BYTES = 16 + CHECKSUM_BYTES;

export interface Run {
  readonly name: string;
  /** Where the directory starts, which is also the size of the segments. */
  readonly directory: number;
  readonly size: number;
  /** The CRC-32 of the whole file, by which a resumed job knows that it is still good. */
  readonly checksum: number;
  readonly records: number;
  /** More than BLOCK_BYTES only if one record is. A reader holds two blocks. */
  readonly largestBlock: number;
}
