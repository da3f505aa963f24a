import fc from "fast-check";
import { ByteWriter, printed, RecordError, read, t, ValueError, write } from "howdah";
import { describe, expect, test } from "vitest";
import { splitsOf } from "../../src/formats/splits.ts";
import { Configuration } from "../../src/job/configuration.ts";
import { folderWith, howdah, jobFile, partsOf } from "../support/command.ts";
import { EVERY_TYPE, EVERY_TYPE_RECORDS } from "./every-type.ts";
import { damaged, fileOffset, fixture, inputFile, partFile, readRecords, sha256, writeRecords } from "./support.ts";

const COMPRESS = "mapreduce.output.fileoutputformat.compress";
const FILES = JSON.parse(fixture("hadoop/sequencefiles/index.json")).files;
const hadoopFile = (name) => fixture(`hadoop/sequencefiles/${name}`);

const TYPES = {
  Text: t.text,
  BytesWritable: t.bytes,
  BooleanWritable: t.boolean,
  NullWritable: t.null,
  IntWritable: t.int,
  VIntWritable: t.vint,
  LongWritable: t.bigint,
  VLongWritable: t.bigint,
  FloatWritable: t.float,
  DoubleWritable: t.double,
  FileOffset: fileOffset,
};
const typesOf = ({ keyClass, valueClass }) => [keyClass, valueClass].map((name) => TYPES[name.split(".").at(-1)]);

const LAYOUTS = [
  {},
  ...["record", "block"].flatMap((compression) =>
    ["gzip", "deflate", "snappy"].map((codec) => ({ compression, codec })),
  ),
];

/** Where the header ends and each sync mark starts, given the marker. */
function marks(bytes, marker) {
  const found = [];
  for (let at = bytes.indexOf(marker); at >= 0; at = bytes.indexOf(marker, at + 1)) found.push(at);
  return { headerBytes: found[0] + 16, syncOffsets: found.slice(1).map((at) => at - 4) };
}

/** Our metadata is the last thing before the marker, and ends in "}}". */
const markerOf = (bytes) => bytes.subarray(bytes.indexOf("}}") + 2).subarray(0, 16);

async function readInSplits(types, bytes, size) {
  const records = [];
  for (let start = 0; start < bytes.length; start += size) {
    records.push(...(await readRecords(types, bytes, { start, end: Math.min(start + size, bytes.length) })));
  }
  return records;
}

describe("Hadoop's files", () => {
  test.each(FILES)("$file", async (entry) => {
    const types = typesOf(entry);
    const records = await readRecords(types, hadoopFile(entry.file), { chunkBytes: entry.bytes < 1000 ? 3 : 5000 });
    const shown = (value, side) => (value === null ? "(null)" : printed(types[side], value));
    expect(records.length).toBe(entry.count);
    expect(sha256(records.map((record) => `${record.map(shown).join("\t")}\n`).join(""))).toBe(entry.textSha256);
    // t.bigint reads a VLongWritable, but writes a LongWritable.
    if (entry.valueClass.endsWith("VLongWritable")) return;
    const out = new ByteWriter();
    for (const record of records) for (const side of [0, 1]) types[side].write(record[side], out);
    expect(sha256(out.contents())).toBe(entry.recordsSha256);
  });

  test.each(FILES.filter((entry) => entry.splitReads))("$file is split as Hadoop splits it", async (entry) => {
    const [types, bytes] = [typesOf(entry), hadoopFile(entry.file)];
    for (const { start, length, count } of entry.splitReads) {
      expect((await readRecords(types, bytes, { start, end: start + length })).length).toBe(count);
    }
    const { maxSize, splits } = entry.getSplits;
    const ours = await splitsOf(inputFile(bytes), read.sequenceFile(...types), maxSize, new Configuration());
    expect(ours.map(({ start, end }) => [start, end - start])).toEqual(splits);
  });

  test.each(FILES.filter((entry) => entry.compression === "NONE" && entry.bytes < 1000))(
    "we write the classes and records of $file",
    async (entry) => {
      const theirs = hadoopFile(entry.file);
      const ours = writeRecords(typesOf(entry), await readRecords(typesOf(entry), theirs));
      const beforeMetadata = 8 + entry.keyClass.length + entry.valueClass.length;
      expect(ours.subarray(0, beforeMetadata)).toEqual(theirs.subarray(0, beforeMetadata));
      expect(ours.subarray(marks(ours, markerOf(ours)).headerBytes)).toEqual(theirs.subarray(entry.headerBytes));
    },
  );

  test("we cut blocks where Hadoop does", async () => {
    const types = [t.long, t.text];
    const countsOf = async (bytes, offsets) =>
      Promise.all(offsets.map(async (start) => (await readRecords(types, bytes, { start, end: start + 1 })).length));
    const { file, syncOffsets, options } = FILES.find((entry) => entry.file === "many-blocks-gzip.seq");
    const records = await readRecords(types, hadoopFile(file));
    const ours = writeRecords(types, records, { options: { codec: "gzip" }, conf: options });
    expect(await countsOf(ours, marks(ours, markerOf(ours)).syncOffsets)).toEqual(
      await countsOf(hadoopFile(file), syncOffsets),
    );
  });
});

describe("splits", () => {
  const types = [t.int, t.text];
  const rows = (count, width) =>
    Array.from({ length: count }, (_, i) => [
      i,
      sha256(`${i}`)
        .repeat(width)
        .slice(i % 50),
    ]);

  test("blocks give the same records at every split size", async () => {
    const records = rows(8, 1);
    const conf = { "io.seqfile.compress.blocksize": 100 };
    const bytes = writeRecords(types, records, { options: { codec: "snappy" }, conf });
    for (let size = 1; size <= bytes.length; size++) expect(await readInSplits(types, bytes, size)).toEqual(records);
  });

  test("plain records give the same records wherever a split falls near a sync mark", async () => {
    const records = rows(60, 80);
    const bytes = writeRecords(types, records);
    const { headerBytes, syncOffsets } = marks(bytes, markerOf(bytes));
    expect(syncOffsets.length).toBe(2);
    for (const offset of [headerBytes, ...syncOffsets]) {
      for (let cut = offset - 22; cut <= offset + 22; cut++) {
        const halves = [await readRecords(types, bytes, { end: cut }), await readRecords(types, bytes, { start: cut })];
        expect(halves.flat()).toEqual(records);
      }
    }
  });

  test.each(LAYOUTS)("%o: the same bytes for any buffer, the same records for any split", async (options) => {
    const records = rows(2500, 2);
    const conf = { "io.seqfile.compress.blocksize": 80_000 };
    const bytes = writeRecords(types, records, { options, conf });
    expect(marks(bytes, markerOf(bytes)).syncOffsets.length).toBeGreaterThan(0);
    for (const bufferBytes of [1, 2 ** 24]) {
      expect(sha256(writeRecords(types, records, { options, conf, bufferBytes }))).toBe(sha256(bytes));
    }
    for (const size of fc.sample(fc.integer({ min: 2000, max: 200_000 }), { seed: 3, numRuns: 3 })) {
      expect(await readInSplits(types, bytes, size)).toEqual(records);
    }
  });

  describe("a file stored inside another", () => {
    const binary = [t.int, t.bytes];
    const records = rows(50, 80).map(([key, text]) => [key, new TextEncoder().encode(text)]);
    const inner = new Uint8Array(writeRecords(binary, records));

    test("has another marker, and does not disturb the splits", async () => {
      const outer = [records[0], [1, inner], [2, inner], records[3]];
      const got = await readInSplits(binary, writeRecords(binary, outer), 30_000);
      expect(got.map(([key, value]) => [key, sha256(value)])).toEqual(
        outer.map(([key, value]) => [key, sha256(value)]),
      );
    });

    test("is refused if both start with the same records", () => {
      expect(() => writeRecords(binary, [...records, [0, inner]])).toThrow(/holds the sync marker/);
    });
  });
});

describe("types", () => {
  test.each(LAYOUTS)("%o carries every type", async (options) => {
    const bytes = writeRecords(EVERY_TYPE, EVERY_TYPE_RECORDS, { options });
    expect(await readRecords(EVERY_TYPE, bytes)).toEqual(EVERY_TYPE_RECORDS);
    expect(await readRecords(EVERY_TYPE, writeRecords(EVERY_TYPE, [], { options }))).toEqual([]);
  });

  // Never write this fixture again: it stands for the files that users have kept.
  test("a file with version 1 of the description", async () => {
    expect(await readRecords(EVERY_TYPE, fixture("sequence-files/types-v1.seq"))).toEqual(EVERY_TYPE_RECORDS);
  });

  test("a later version is refused by name", async () => {
    const text = fixture("sequence-files/types-v1.seq").toString("latin1").replace('"version":1', '"version":3');
    await expect(readRecords(EVERY_TYPE, Buffer.from(text, "latin1"))).rejects.toThrow(/a newer Howdah/);
  });

  test.each([
    [
      "text-int-none.seq",
      [t.text, t.long],
      /values are 'org.apache.hadoop.io.IntWritable', so they need t.int, not t.long/,
    ],
    ["long-text-none.seq", [t.int, t.text], /keys .* need t.long or t.bigint or t.date, not t.int/],
    ["bytes-bytes-none.seq", [t.bytes, t.json()], /need t.bytes, not t.json\(\)/],
    ["custom-writable.seq", [t.text, t.text], /need t.writable\(Class, { javaClass: "example.FileOffset" }\)/],
    ["vint-vlong-block-deflate.seq", [t.vint, t.vlong], /9007199254740993 is too large .* t.bigint would fit/],
  ])("%s refuses the wrong types", (name, types, message) => {
    return expect(readRecords(types, hadoopFile(name))).rejects.toThrow(message);
  });

  test.each([
    [t.date, t.long, "need t.date, not t.long"],
    [t.long, t.date, "need t.long, not t.date"],
    [t.list(t.int), t.list(t.float), "need t.list(t.int), not t.list(t.float)"],
    [t.list(t.int), t.optional(t.int), "need t.list(t.int)"],
    [t.json(), t.bytes, "need t.json(), not t.bytes"],
    [t.struct({ a: t.int, b: t.int }), t.struct({ b: t.int, a: t.int }), "need t.struct({ a: t.int, b: t.int })"],
  ])("our own files refuse the wrong types (%#)", (written, wanted, message) => {
    return expect(readRecords([t.null, wanted], writeRecords([t.null, written], []))).rejects.toThrow(message);
  });

  test("types with the same values read one another", async () => {
    const bytes = writeRecords([t.desc(t.long), t.list(t.text)], [[7, ["a"]]]);
    expect(await readRecords([t.bigint, t.list(t.rawText)], bytes)).toEqual([[7n, [Uint8Array.of(97)]]]);
  });

  test.each(LAYOUTS)("%o keeps nothing of a refused record", async (options) => {
    const part = partFile();
    const writer = write.sequenceFile(options).open(part, { key: t.text, value: t.int }, new Configuration());
    writer.write("a", 1);
    expect(() => writer.write("b", 1.5)).toThrow(ValueError);
    writer.write("c", 3);
    writer.close();
    expect(Object.fromEntries(await readRecords([t.text, t.int], part.contents()))).toEqual({ a: 1, c: 3 });
  });
});

test.each([
  [{}, {}, /Text\0\0/],
  [{ compression: "record" }, {}, /Text.\0.*DefaultCodec/],
  [{}, { [COMPRESS]: true }, /Text[^\0]{2}.*DefaultCodec/],
  [{ codec: "snappy" }, { [COMPRESS]: true, [`${COMPRESS}.type`]: "RECORD" }, /Text.\0.*SnappyCodec/],
  [{ codec: "snappy" }, { [`${COMPRESS}.codec`]: "gzip" }, /Text[^\0]{2}.*GzipCodec/],
  [{ codec: "snappy" }, { [COMPRESS]: false }, /Text\0\0/],
])("options %o under settings %o", (options, conf, header) => {
  expect(writeRecords([t.int, t.text], [], { options, conf }).toString("latin1")).toMatch(header);
});

describe("bad input", () => {
  const small = FILES.filter((entry) => entry.bytes < 1000).map((entry) => [
    entry.file,
    typesOf(entry),
    hadoopFile(entry.file),
  ]);
  const ours = ["every type", EVERY_TYPE, writeRecords(EVERY_TYPE, EVERY_TYPE_RECORDS)];

  test.each([...small, ours])("damage to %s ends in records or a RecordError", (_, types, bytes) => {
    const property = fc.asyncProperty(damaged(bytes), async (copy) => {
      const result = await readRecords(types, copy).catch((error) => error);
      if (!Array.isArray(result)) expect(result).toBeInstanceOf(RecordError);
    });
    return fc.assert(property, { seed: 4, numRuns: 150 });
  });

  test("a file cut inside a record or a block is truncated", async () => {
    for (const name of ["text-int-none.seq", "text-int-record-gzip.seq", "text-int-block-snappy.seq"]) {
      await expect(readRecords([t.text, t.int], hadoopFile(name).subarray(0, -1))).rejects.toThrow(/is truncated/);
    }
  });

  test("a file cut just after a block's sync mark is truncated", async () => {
    const { file, syncOffsets } = FILES.find((entry) => entry.file === "many-blocks-gzip.seq");
    const cut = hadoopFile(file).subarray(0, syncOffsets[2] + 20);
    await expect(readRecords([t.long, t.text], cut)).rejects.toThrow(/is truncated/);
  });

  test("a damaged sync mark fails the split before it", async () => {
    const { file, syncOffsets } = FILES.find((entry) => entry.file === "many-syncs-none.seq");
    const bytes = hadoopFile(file);
    bytes[syncOffsets[0] + 9] ^= 1;
    const failure = { message: expect.stringMatching(/wrong sync mark/), offset: syncOffsets[0] };
    await expect(readRecords([t.long, t.text], bytes, { end: 1000 })).rejects.toMatchObject(failure);
  });

  test.each(LAYOUTS)("%o refuses a record over the limit", async (options) => {
    const bytes = writeRecords([t.null, t.text], [[null, "a".repeat(5000)]], { options });
    const conf = { "mapreduce.input.linerecordreader.line.maxlength": "1k" };
    await expect(readRecords([t.null, t.text], bytes, { conf })).rejects.toThrow(/limit (is|of) 1 KiB/);
  });
});

test("one job's output is the next job's input", () => {
  const types = "key: t.struct({ word: t.text }), value: t.long";
  const folder = folderWith({
    "in.txt": "b a b\n",
    "count.ts": jobFile(`${types}, reduce: agg.sum(), reducers: 2, output: write.sequenceFile({ codec: "snappy" }),
      map(_, line, ctx) { for (const word of line.split(" ")) ctx.emit({ word }, 1); }`),
    "print.ts": jobFile(`${types}, input: read.sequenceFile(t.struct({ word: t.text }), t.long)`),
  });
  expect(howdah(folder, ["run", "count.ts", "in.txt", "counts"]).status).toBe(0);
  expect(howdah(folder, ["run", "print.ts", "counts", "out"]).status).toBe(0);
  expect(partsOf(`${folder}/out`)).toEqual({ "part-r-00000": "a\t1\nb\t2\n" });
  expect(howdah(folder, ["run", "print.ts", "in.txt", "bad"]).stderr).toMatch(/not a SequenceFile.*in\.txt/s);
});
