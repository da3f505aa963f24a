import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { FIXTURES } from "../support/command.ts";
import { jobAt, runOn, runOnText } from "../support/jobs.ts";
import { runBuiltIn } from "./support.ts";

const fixture = (path) => readFileSync(join(FIXTURES, path));
const JOBS = [
  ["wordcount", {}],
  ["sort", { field: 1 }],
  ["grep", { pattern: "a" }],
  ["aggregate", { agg: "count" }],
];

test.each(["a,b\n1,2\n", "\ufeffa,b\r\n1,2\r\n", "a,город\n1,Москва\n"])(
  "UTF-16 %j names its encoding",
  async (text) => {
    const little = Buffer.from(text, "utf16le");
    for (const [encoding, bytes] of Object.entries({ "utf-16le": little, "utf-16be": Buffer.from(little).swap16() })) {
      for (const [job, params] of JOBS) {
        const decodes = job === "wordcount" || job === "aggregate";
        const advice = decodes && text.startsWith("\ufeff") ? "--encoding" : `--encoding ${encoding}`;
        await expect(runBuiltIn(job, { "a.csv": bytes }, params)).rejects.toThrow(advice);
      }
    }
    const { text: sorted } = await runOnText("sort", little, { encoding: "utf-16le" });
    expect(sorted).toMatch(/^1,/);
  },
);

test.each(["a\0b\0c\0\n", "1\x012\x013\n", "abc\0\nabd\0\n"])("control characters in %j are data", async (text) => {
  expect((await runBuiltIn("sort", { a: text })).text).toBe(text);
});

test.each([
  [".gz", gzipSync("a\n")],
  [".bz2", fixture("hadoop/text-codecs/plain.txt.bz2")],
  [".zst", fixture("compression/plain.txt.zst")],
  ["SequenceFile", fixture("hadoop/sequencefiles/text-int-none.seq")],
  ["xz", Buffer.from("fd377a585a000004", "hex")],
  ["7z", Buffer.from("377abcaf271c0004", "hex")],
  ["zip", Buffer.from("504b03041400", "hex")],
])("%s data is not searched as text", async (cause, bytes) => {
  const error = await runBuiltIn("grep", { a: bytes }, { pattern: "a" }).catch((thrown) => thrown);
  expect(error.failure).toMatchObject({ reason: expect.stringContaining(cause), file: expect.stringMatching(/a$/) });
});

test.runIf(process.platform === "linux")("a file that only claims to be empty is refused", async () => {
  await expect(runOn("wordcount", ["/proc/version"])).rejects.toThrow("size of 0, but is not empty");
});

test("rows that end with CR are not taken for one line", async () => {
  const files = { a: "b\t1\ra\t2\r" };
  await expect(runBuiltIn("sort", files, { field: 1 })).rejects.toThrow("textinputformat.record.delimiter=\\r");
  const conf = { "textinputformat.record.delimiter": "\\r" };
  expect((await runBuiltIn("sort", files, { field: 1 }, { conf })).text).toBe("a\t2\nb\t1\n");
});

test("a decimal comma in a .csv file with semicolons is not taken for the separator", async () => {
  const top = async (text, params) =>
    (await runBuiltIn("top", { "a.csv": text }, { count: 1, field: 2, ...params })).text;
  await expect(top("a;1,9\nb;7,1\n")).rejects.toThrow(/could be ',' or ';'.*--separator/);
  await expect(top('"a";1,9\n')).rejects.toThrow("--separator");
  expect(await top("a;1,9\nb;7,1\n", { separator: "," })).toBe("a;1,9\n");
  expect(await top('"a;b",1,c;d\n')).toBe('"a;b",1,c;d\n');
});

test("with the output -, a named output stops the job when it is opened", async () => {
  const job = jobAt(`key: t.text, value: t.null,
    map(_, line, ctx) { ctx.output("side").emit(line, null); ctx.emit(line, null); },
    reduce() { throw new Error("the job went on"); }`);
  await expect(runOnText(job, "a\n", { output: "-" })).rejects.toThrow(/named output side.*needs an output folder/);
});
