import { ByteReader } from "../types/byte-reader.ts";
import type { ByteWriter } from "../types/byte-writer.ts";
import { viewOf } from "../types/bytes.ts";
import type { ByteString, Type } from "../types/type.ts";
import { partitionBytesFor } from "./run.ts";

/** A key, without its partition, and a value as ranges of a buffer. */
export class RawRecord {
  bytes: Buffer = Buffer.alloc(0);
  view: DataView = viewOf(this.bytes);
  keyStart = 0;
  keyEnd = 0;
  valueStart = 0;
  valueEnd = 0;
  /** The key has the same bytes as the one before. */
  repeat = false;
}

/** Records in key order. */
export interface Cursor {
  /** The record that has not been passed yet. It and its bytes last until the next `peek`. */
  peek(): RawRecord | undefined;
  /** If the next record is at hand and repeats the key before, points `reader` at its value. It is the quick `peek`. */
  peekRepeat(reader: ByteReader): boolean;
  /** Passes the record that was looked at. */
  advance(): void;
}

/** Keys as the shuffle holds them: a byte string as it is, and anything else as its key bytes. */
export class KeyCodec<K = unknown> {
  readonly #reader = new ByteReader();
  readonly byteString: ByteString<K> | undefined;
  /** In the sort buffer and in runs, this many bytes before each key hold its partition. */
  readonly partitionBytes: number;

  constructor(
    readonly type: Type<K>,
    readonly partitions = 1,
  ) {
    this.byteString = type.byteString;
    this.partitionBytes = partitionBytesFor(partitions);
  }

  write(key: K, out: ByteWriter): void {
    if (this.byteString) this.byteString.encode(key, out);
    else this.type.writeKey(key, out);
  }

  read(source: Pick<RawRecord, "bytes" | "view">, start: number, end: number): K {
    if (this.byteString) return this.byteString.decode(source.bytes, start, end);
    return this.type.readKey(this.#reader.over(source, start, end));
  }

  /** The partition of the key that starts at `start`. */
  partitionAt({ bytes }: Pick<RawRecord, "bytes">, start: number): number {
    return this.partitionBytes > 0 ? bytes.readUIntBE(start - this.partitionBytes, this.partitionBytes) : 0;
  }
}
