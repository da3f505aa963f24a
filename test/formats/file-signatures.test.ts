// What a text job does with a file that is not text.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runBuiltIn } from "../patterns/support.ts";
import { folderWith, howdah, partsOf } from "../support/command.ts";
import { jobAt } from "../support/jobs.ts";
import { piped } from "./commands.ts";
import { fixture } from "./support.ts";

const made = (command) => () => piped(command, "", folderWith({ "a.txt": "one two\n".repeat(500) }));
const table = (name) => () => fixture(`columnar/${name}`);
const hex = (digits) => () => Buffer.from(digits, "hex");
const tar = made("tar -cf - a.txt");

const reasonOf = (running) =>
  running.then(
    () => "it was read",
    (error) => error.failure?.reason ?? error.message,
  );

test.each([
  ["a", "a tar archive", tar],
  ["v7", "a tar archive", made("tar --format=v7 -cf - a.txt")],
  ["pax", "a tar archive", made("tar --format=pax -cf - a.txt")],
  ["a.gz", "a tar archive", made("tar -czf - a.txt")],
  ["a.bz2", "a tar archive", made("tar -cf - a.txt | bzip2")],
  ["a.zst", "a tar archive", made("tar -cf - a.txt | zstd")],
  [
    "members.gz",
    "a tar archive",
    () => Buffer.concat([tar().subarray(0, 9), tar().subarray(9)].map((part) => piped("gzip", part))),
  ],
  ["a", "gzip data", made("tar -czf - a.txt")],
  ["a.zst", "gzip data", made("gzip -c a.txt")],
  ["a", "bzip2 data", made("bzip2 -c a.txt")],
  ["a", "zstd data", made("pzstd -c a.txt")],
  ["a", "xz data", made("xz -c a.txt")],
  ["a.lzma", "LZMA data", made("xz --format=lzma -c a.txt")],
  ["a", "LZ4 data", made("lz4 -c a.txt")],
  ["a.gz", "LZ4 data", made("lz4 -c a.txt")],
  ["legacy.lz4", "LZ4 data", made("lz4 -l -c a.txt")],
  ["a.xlsx", "a zip archive", made("zip - a.txt")],
  ["a.db", "an SQLite", made(`python3 -c 'import sqlite3; sqlite3.connect("d").execute("create table t(a)")'; cat d`)],
  ["a", "a Parquet file", table("words-snappy.parquet")],
  ["a.parquet.snappy", "a Parquet file", table("words-snappy.parquet")],
  ["a", "an Avro file", table("words-deflate.avro")],
  ["zlib", "an ORC file", table("words-zlib.orc")],
  ["a", "an ORC file", table("words-uncompressed.orc")],
  ["a", "an Arrow file", table("words.arrow")],
  ["a.snappy", "a SequenceFile", () => fixture("hadoop/sequencefiles/text-int-block-snappy.seq")],
  ["a", "a PDF", () => "%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n"],
  ["a", "a PNG", hex("89504e470d0a1a0a0000000d49484452")],
  ["a", "a JPEG", hex("ffd8ffe000104a464946")],
  ["a", "a GIF", hex("47494638396101000100800000ffffff00000021f904")],
])("%s is named as %s", async (name, format, contents) => {
  const reason = await reasonOf(runBuiltIn("grep", { [name]: contents() }, { pattern: "o" }));
  expect(reason).toContain(`the input is ${format}`);
});

const wide = (encoding, text = "\ufeffb,1\na,2\n") => piped(`iconv -f UTF-8 -t ${encoding}`, text);
const reading = (format) => jobAt(`input: read.${format}, key: t.text, value: t.null, map() {}`);

describe.each([
  ["a tar archive", tar],
  ["a Parquet file", table("words-snappy.parquet")],
  ["UTF-16LE text", () => wide("UTF-16LE")],
])("%s stops", (format, contents) => {
  const stops = async (job, params, options) =>
    expect(await reasonOf(runBuiltIn(job, { a: contents() }, params, options))).toMatch(
      new RegExp(`^the input is ${format}`),
    );

  test.each([
    ["wordcount", {}],
    ["sort", {}],
    ["distinct", {}],
    ["top", { count: 1, field: 1 }],
    ["aggregate", { agg: "count", format: "csv" }],
  ])("%s", (job, params) => stops(job, params, { skipBad: 1000 }));

  test.each(["lineBytes()", "keyValue()", "nLines()", "csv()", "jsonl()", 'xml("a")', "wholeFile()"])(
    "read.%s",
    (input) => stops(reading(input), {}, { skipBad: 1000, splitSize: 100 }),
  );
});

test("every split gives the true cause", async () => {
  // Without the first split, as if a later one had failed before it.
  const job = jobAt(`key: t.text, value: t.null, map() {},
    input: { ...read.lines(), splits: async (_file, proposed) => proposed.slice(1) }`);
  const files = { a: fixture("columnar/words-snappy.parquet") };
  expect(await reasonOf(runBuiltIn(job, files, {}, { splitSize: 50 }))).toContain("a Parquet file");
});

test.each([
  ["UTF-16BE", "\ufeffb\na\n", "utf-8", "--encoding utf-16be"],
  ["UTF-16LE", "\ufeffb\na\n", "windows-1252", "--encoding utf-16le"],
  ["UTF-32LE", "\ufeffb\na\n", "utf-16le", "iconv -f UTF-32LE"],
  ["UTF-32LE", "\ufeffb\na\n", "utf-8", "iconv -f UTF-32LE"],
  ["UTF-32BE", "\ufeffb\na\n", "utf-8", "iconv -f UTF-32BE"],
  ["UTF-32LE", "b\na\n", "utf-8", "iconv -f UTF-32LE"],
  ["UTF-32BE", "b\na\n", "utf-8", "iconv -f UTF-32BE"],
])("%s of %j is not read as %s", (actual, text, named, advice) => {
  const folder = folderWith({ a: wide(actual, text) });
  const { status, stderr } = howdah(folder, ["run", "distinct", "a", "out", "--encoding", named]);
  expect([status, stderr]).toEqual([1, expect.stringContaining(advice)]);
});

test("--encoding does not make text of an archive", () => {
  const { stderr } = howdah(folderWith({ a: tar() }), ["run", "sort", "a", "out", "--encoding", "windows-1252"]);
  expect(stderr).toContain("a tar archive");
});

test("text that starts like a magic is read", async () => {
  const words = [
    "PAR1",
    "PARE",
    "ORC",
    "Obj",
    "SEQ",
    "PK",
    "BM",
    "MZ",
    "GIF89a",
    "ARROW1",
    "SQLite format 3",
    "%PDF-1.4",
  ];
  const lines = [
    ...words.flatMap((word) => ["", " x", "\tx", "\r", "\x01x\x02y"].map((rest) => word + rest)),
    "ORCHID\0ROSE\0",
    "BZh91AY&SY starts a bzip2 file",
    "RIFF....WAVE",
    `${"7".repeat(155)} ${"x".repeat(101)}ustar  ${"x".repeat(300)}`,
  ].map((line) => `${line}\n`);
  const { text } = await runBuiltIn("sort", Object.fromEntries(lines.entries()));
  expect(text).toBe(piped("LC_ALL=C sort", lines.join("")).toString());
});

test("Streaming and read.wholeFile as bytes take any file", async () => {
  const folder = folderWith({ tar: tar(), wide: Buffer.from("fffe61000a0062000a00", "hex") });
  const streamed = (name, mapper) => {
    howdah(folder, ["streaming", "-input", name, "-output", `${name}.out`, "-mapper", mapper, "-reducer", "NONE"]);
    return Object.values(partsOf(join(folder, `${name}.out`), "latin1")).join("");
  };
  expect(streamed("tar", "grep -ac ustar")).toBe("1\t\n");
  expect(streamed("wide", "cat")).toBe("\xff\xfea\0\t\n\0b\0\t\n\0\t\n");
  const sizes = jobAt(`input: read.wholeFile({ as: "bytes" }), key: t.int, value: t.null,
    map: (_, bytes, ctx) => ctx.emit(bytes.length, null)`);
  expect((await runBuiltIn(sizes, { a: tar() })).text).toBe(`${tar().length}\n`);
});
