import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { read, t, write } from "howdah";
import { Configuration } from "../../src/job/configuration.ts";
import { FIXTURES } from "../support/command.ts";

export const fixture = (path) => readFileSync(join(FIXTURES, path));
export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

export async function* chunksOf(bytes, size = 65536) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

/** A part file in memory. */
export function partFile(bufferBytes = 65536) {
  const pieces = [];
  return { bufferBytes, write: (bytes) => pieces.push(Buffer.from(bytes)), contents: () => Buffer.concat(pieces) };
}

export function inputFile(bytes, chunkBytes) {
  const from = (start = 0) => chunksOf(bytes.subarray(start), chunkBytes);
  return { name: "test.seq", size: bytes.length, seekable: true, bytes: from, text: from };
}

export function writeRecords([key, value], records, { options, conf, bufferBytes } = {}) {
  const part = partFile(bufferBytes);
  const writer = write.sequenceFile(options).open(part, { key, value }, new Configuration(conf));
  for (const record of records) writer.write(...record);
  writer.close();
  return part.contents();
}

export async function readRecords(types, bytes, { start = 0, end = bytes.length, chunkBytes, conf } = {}) {
  const records = [];
  const batches = read
    .sequenceFile(...types)
    .read(inputFile(bytes, chunkBytes), { start, end }, new Configuration(conf));
  for await (const batch of batches) while (batch.next()) records.push([batch.key, batch.value]);
  return records;
}

/** `bytes` with a few of them changed, and perhaps cut short. */
export function damaged(bytes) {
  const place = fc.nat({ max: bytes.length - 1 }).map((n) => (n * 7919) % bytes.length);
  const changes = fc.array(fc.tuple(place, fc.nat({ max: 255 })), { minLength: 1, maxLength: 3 });
  return fc.tuple(changes, fc.option(place, { freq: 2 })).map(([edits, cut]) => {
    const copy = Buffer.from(bytes);
    for (const [at, byte] of edits) copy[at] = byte;
    return copy.subarray(0, cut ?? undefined);
  });
}

/** The twin of the Java class that wrote custom-writable.seq. */
export class FileOffset {
  constructor(file = "", offset = 0n) {
    this.file = file;
    this.offset = offset;
  }
  write(out) {
    out.writeText(this.file);
    out.writeLong(this.offset);
  }
  readFields(input) {
    this.file = input.readText();
    this.offset = input.readBigLong();
  }
  toString() {
    return `${this.file}@${this.offset}`;
  }
}

export const fileOffset = t.writable(FileOffset, { javaClass: "example.FileOffset" });
