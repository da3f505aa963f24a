import { preview, UsageError } from "../../errors.ts";
import type { Configuration } from "../../job/configuration.ts";
import type { OutputFormat, OutputTypes, RecordWriter } from "../../job/output-format.ts";
import { formatSize } from "../../sizes.ts";
import { ByteWriter } from "../../types/byte-writer.ts";
import { compress } from "../compression/compressing.ts";
import { COMPRESS_KEY, type Compression, writableCompression } from "../compression/index.ts";
import { type Encode, encoderFor, storedClass } from "./columns.ts";
import { DESCRIPTION_KEY, describe, formatDescriptions } from "./description.ts";
import { SYNC_BYTES, SYNC_INTERVAL } from "./header.ts";
import { MarkedFile } from "./marked-file.ts";
import { MAX_BLOCK_BYTES } from "./raw-records.ts";

const BLOCK_SIZE_KEY = "io.seqfile.compress.blocksize";
const DEFAULT_BLOCK_BYTES = 1_000_000;

const UNITS = ["none", "record", "block"] as const;
type Unit = (typeof UNITS)[number];

/** The job's defaults. A run's settings override them. */
export interface SequenceFileOptions {
  /** What is compressed at a time. "block" if there is a codec, and otherwise "none". */
  readonly compression?: Unit;
  /** "deflate" by default. */
  readonly codec?: "gzip" | "deflate" | "snappy";
}

function unitNamed(name: string, source: string): Unit {
  const unit = UNITS.find((each) => each === `${name}`.trim().toLowerCase());
  if (!unit) throw new UsageError(`${source} must be none, record or block, not ${preview(name)}`);
  return unit;
}

/** Hadoop's SequenceFileOutputFormat, for any types. */
export function writeSequenceFile({ compression, codec }: SequenceFileOptions = {}): OutputFormat {
  const ownUnit = unitNamed(compression ?? (codec ? "block" : "none"), "write.sequenceFile's compression");
  if (codec !== undefined) writableCompression(codec);

  function unitFor(conf: Configuration): Unit {
    if (!(conf.getBoolean(COMPRESS_KEY) ?? ownUnit !== "none")) return "none";
    const key = `${COMPRESS_KEY}.type`;
    // Hadoop's default is "record", which makes short records longer.
    return unitNamed(conf.get(key) ?? (ownUnit === "none" ? "block" : ownUnit), key);
  }

  return {
    joinable: false,
    compressesItself: true,
    open(part, types, conf) {
      const unit = unitFor(conf);
      const codecName = conf.get(`${COMPRESS_KEY}.codec`) ?? codec ?? "deflate";
      const chosen = unit === "none" ? undefined : writableCompression(codecName);
      const descriptions = formatDescriptions({ key: describe(types.key), value: describe(types.value) });
      const file = new MarkedFile(part, {
        keyClass: storedClass(types.key),
        valueClass: storedClass(types.value),
        compression: chosen,
        inBlocks: unit === "block",
        metadata: new Map([[DESCRIPTION_KEY, descriptions]]),
      });
      return unit === "block"
        ? new BlockWriter(file, types, chosen!, blockBytes(conf))
        : new PlainWriter(file, types, chosen, part.bufferBytes);
    },
  };
}

function blockBytes(conf: Configuration): number {
  const bytes = conf.getBytes(BLOCK_SIZE_KEY) ?? DEFAULT_BLOCK_BYTES;
  if (bytes > MAX_BLOCK_BYTES) throw new UsageError(`${BLOCK_SIZE_KEY} can be at most ${formatSize(MAX_BLOCK_BYTES)}`);
  return bytes;
}

/** Writes record after record, each value compressed on its own if at all. */
class PlainWriter<K, V> implements RecordWriter<K, V> {
  readonly #file: MarkedFile;
  readonly #key: Encode<K>;
  readonly #value: Encode<V>;
  readonly #compression: Compression | undefined;
  readonly #bufferBytes: number;
  readonly #out = new ByteWriter();
  /** Where the last whole record ends. Whatever a refused record left after it is written over. */
  #whole = 0;
  /** Where in the file the last sync mark ends. */
  #synced = 0;
  #syncDue = false;

  constructor(file: MarkedFile, types: OutputTypes<K, V>, compression: Compression | undefined, bufferBytes: number) {
    this.#file = file;
    this.#key = encoderFor(types.key);
    this.#value = encoderFor(types.value);
    this.#compression = compression;
    this.#bufferBytes = bufferBytes;
  }

  write(key: K, value: V): void {
    const out = this.#out;
    out.length = this.#whole;
    const keyStart = out.extend(8) + 8;
    this.#key(key, out);
    const valueStart = out.length;
    this.#value(value, out);
    if (this.#compression) {
      const stored = compress(this.#compression, out.bytes.subarray(valueStart, out.length));
      out.length = valueStart;
      out.append(stored);
    }
    out.view.setInt32(keyStart - 8, out.length - keyStart);
    out.view.setInt32(keyStart - 4, valueStart - keyStart);
    this.#whole = out.length;

    const file = this.#file;
    const sinceSync = this.#whole + (this.#syncDue ? 0 : file.length - this.#synced);
    if (sinceSync >= SYNC_INTERVAL || (this.#whole >= this.#bufferBytes && file.started)) {
      this.#flush();
      this.#syncDue = sinceSync >= SYNC_INTERVAL;
    }
  }

  #flush(): void {
    const start = this.#file.length;
    this.#file.write(this.#out.bytes.subarray(0, this.#whole), { afterSync: this.#syncDue });
    if (this.#syncDue) this.#synced = start + SYNC_BYTES;
    this.#whole = 0;
  }

  close(): void {
    if (this.#whole > 0 || !this.#file.started) this.#flush();
  }
}

/** Gathers keys and values apart, and compresses many at a time. */
class BlockWriter<K, V> implements RecordWriter<K, V> {
  readonly #file: MarkedFile;
  readonly #key: Encode<K>;
  readonly #value: Encode<V>;
  readonly #compression: Compression;
  readonly #blockBytes: number;
  readonly #keyLengths = new ByteWriter();
  readonly #keys = new ByteWriter();
  readonly #valueLengths = new ByteWriter();
  readonly #values = new ByteWriter();
  #count = 0;

  constructor(file: MarkedFile, types: OutputTypes<K, V>, compression: Compression, blockBytes: number) {
    this.#file = file;
    this.#key = encoderFor(types.key);
    this.#value = encoderFor(types.value);
    this.#compression = compression;
    this.#blockBytes = blockBytes;
  }

  write(key: K, value: V): void {
    const keys = this.#keys;
    const values = this.#values;
    const keyStart = keys.length;
    const valueStart = values.length;
    try {
      this.#key(key, keys);
      this.#value(value, values);
    } catch (error) {
      keys.length = keyStart;
      values.length = valueStart;
      throw error;
    }
    this.#keyLengths.vlong(keys.length - keyStart);
    this.#valueLengths.vlong(values.length - valueStart);
    // The count ends a block of records that take no bytes.
    if (Math.max(++this.#count, keys.length + values.length) >= this.#blockBytes) this.close();
  }

  close(): void {
    const parts = this.#count > 0 ? [this.#keyLengths, this.#keys, this.#valueLengths, this.#values] : [];
    const block = new ByteWriter();
    if (this.#count > 0) block.vlong(this.#count);
    for (const part of parts) {
      const stored = compress(this.#compression, part.contents());
      block.vlong(stored.length);
      block.append(stored);
    }
    this.#file.write(block.contents(), { afterSync: this.#count > 0 });
    for (const part of parts) part.length = 0;
    this.#count = 0;
  }
}
