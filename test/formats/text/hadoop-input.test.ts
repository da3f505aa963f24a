// Lines and splits against Hadoop's TextInputFormat and FileInputFormat.
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { defineJob, read, runInMemory, t } from "howdah";
import { describe, expect, test } from "vitest";
import { FIXTURES, folderWith } from "../../support/command.ts";
import { jobAt, runOn, runOnText } from "../../support/jobs.ts";

const json = (name) => JSON.parse(readFileSync(join(FIXTURES, "hadoop", name), "utf8"));

describe("lines", () => {
  const all = json("records.json").textInputFormat;
  const plain = all.filter(({ options }) => Object.keys(options).length === 0);
  const bytesOf = ({ inputHex }) => Buffer.from(inputHex, "hex");
  const files = Object.fromEntries(plain.map((each) => [each.name, bytesOf(each)]));
  // Hadoop cuts UTF-16 in the middle of its characters. Only Streaming does that here.
  const narrow = plain.filter(({ name }) => name !== "utf16le-bom");
  const HEX_LINES = `input: read.lineBytes(), key: t.text, value: t.text, reducers: 0,
    map: (offset, { bytes, start, end }, ctx) =>
      ctx.emit(basename(ctx.file), offset + ":" + bytes.toString("hex", start, end))`;
  const hexLines = () => jobAt(HEX_LINES, 'import { basename } from "node:path";');

  test.each(plain.filter(({ input }) => input !== null))("$name", async ({ input, records }) => {
    const { output } = await runInMemory(defineJob({ input: read.lines(), key: t.long, value: t.text }), input);
    expect(output).toEqual(records.map(({ offset, line }) => [offset, line]));
  });

  test.each([1, 2, 3, 5, 7, 100])("every case has Hadoop's records in splits of %i bytes", async (splitSize) => {
    const folder = folderWith(files);
    const { text } = await runOn(
      hexLines(),
      narrow.map(({ name }) => join(folder, name)),
      { splitSize, workers: 1 },
    );
    const lines = narrow.flatMap(({ name, records }) =>
      records.map(({ offset, hex }) => `${name}\t${offset}:${hex}\n`),
    );
    expect(text).toBe(lines.join(""));
  });

  test("each line falls to the same split as in Hadoop", async () => {
    const cut = narrow.filter((each) => each.offsetsWhenCutEvery4Bytes);
    const folder = folderWith(files);
    const result = await runOn(
      hexLines(),
      cut.map(({ name }) => join(folder, name)),
      { splitSize: 4, workers: 1 },
    );
    const offsets = Object.values(result.files).map((part) => (part.match(/\d+(?=:)/g) ?? []).map(Number));
    expect(offsets).toEqual(cut.flatMap((each) => each.offsetsWhenCutEvery4Bytes));
  });

  test.each(["invalid-utf8", "utf16le-bom"])("%s is an error as text", async (name) => {
    const running = runOnText(jobAt("key: t.long, value: t.text"), files[name]);
    await expect(running).rejects.toThrow(/not UTF-8.*--encoding.*in\.txt, line 1/s);
  });

  test("a line over the limit is an error, where Hadoop skips it", async () => {
    const { input, options } = all.find(({ name }) => name === "max-line-length");
    await expect(runOnText("wordcount", input, { conf: options })).rejects.toThrow(/record too long.*line 4/s);
  });
});

describe("splits", () => {
  const { fileInputFormat, oldApiFileInputFormat } = json("splits.json");
  const SPLITS = `key: t.long, value: t.long, reducers: 0, input: {
    textual: false,
    async *read(file, { start, end }) { yield batchOf([{ key: start, value: Math.min(end, file.size) - start }]); },
  }`;

  async function splitsOf(files, conf) {
    const paths = files.map(({ file = "f.txt", length }) => {
      const path = join(folderWith({ [file]: "" }), file);
      truncateSync(path, length); // sparse, and never read
      return path;
    });
    const { text } = await runOn(jobAt(SPLITS, 'import { batchOf } from "howdah";'), paths, { conf, workers: 1 });
    return text.match(/.+/g).map((line) => line.split("\t").map(Number));
  }

  const cases = fileInputFormat.filter(
    ({ file, length, options }) =>
      /\.(txt|gz|gzip)$/i.test(file) &&
      length < 2 ** 30 &&
      Object.keys(options).every((key) => key.startsWith("mapreduce.input.")),
  );

  test.each([...new Set(cases.map(({ options }) => JSON.stringify(options)))])("with %s", async (settings) => {
    const files = cases.filter(({ options }) => JSON.stringify(options) === settings);
    expect(await splitsOf(files, JSON.parse(settings))).toEqual(files.flatMap(({ splits }) => splits));
  });

  test.each(oldApiFileInputFormat)("$length bytes with a hint of $requestedMaps maps", async (reference) => {
    const conf = { ...reference.options, "mapreduce.job.maps": reference.requestedMaps };
    expect(await splitsOf([reference], conf)).toEqual(reference.splits);
  });
});
