import { existsSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { run } from "howdah";
import { expect, test } from "vitest";
import { howdah, jobFile } from "../support/command.ts";
import { listing } from "../support/jobs.ts";
import { expectKeptUntilNextRun } from "../support/kept.ts";
import { siteWith } from "../support/sites.ts";

const siteOf = (spec, input) => siteWith({ in: input, "job.ts": jobFile(`key: t.text, value: t.int, ${spec}`) });
const runOn = (site, options) => run(site.job, { ...site.options, ...options });
const setAside = (site) =>
  readFileSync(site.path("out/.howdah/skipped.jsonl"), "utf8").trimEnd().split("\n").map(JSON.parse);

const EMIT_THEN_THROW = `ctx.emit(line, 1); ctx.output("copy").emit(line, 2);
  if (line.startsWith("bad")) throw new Error("no " + line);`;
const THROWING = `map(_offset, line, ctx) { ${EMIT_THEN_THROW} }`;

test.each([
  ["throws", THROWING, {}],
  ["throws in a map-only job", THROWING, { reducers: 0 }],
  ["throws before an aggregator", `${THROWING}, reduce: agg.sum()`, {}],
  ["throws in a job that is sampled first", `${THROWING}, totalOrder: true`, { reducers: 2 }],
  ["rejects", `async map(_offset, line, ctx) { await new Promise(setImmediate); ${EMIT_THEN_THROW} }`, {}],
])("a record whose map %s is listed, and what it emitted is dropped", async (_name, spec, options) => {
  const site = siteOf(spec, "a\nbad1\nb\nbad2\nc\n");
  const result = await runOn(site, { skipBad: 2, ...options });
  expect(site.text()).toBe("a\t1\nb\t1\nc\t1\n");
  expect(readFileSync(site.path("out/copy-m-00000"), "utf8")).toBe("a\t2\nb\t2\nc\t2\n");
  expect(result).toMatchObject({ skipped: 2, retries: 0, records: { MAP_OUTPUT_RECORDS: 3 } });
  expect(setAside(site)).toEqual([
    { file: site.path("in"), offset: 2, reason: "map failed: Error: no bad1", record: "bad1" },
    { file: site.path("in"), offset: 9, reason: "map failed: Error: no bad2", record: "bad2" },
  ]);
});

test.each([
  ["bytes that are not UTF-8", "read.lines()", "value", Buffer.from("a\ncaf\xe9\nb\n", "latin1"), 2, /UTF-8/],
  ["a line that is not JSON", "read.jsonl()", "value", '"a"\n{oops\n"b"\n', 4, /JSON/],
  ["a CSV row that is too short", "read.csv()", "value.x", "x,y\na,1\nz\nb,2\n", 8, /1 field/],
  ["a value that the output refuses", "read.jsonl()", "value", '"a"\n"x\\ny"\n"b"\n', 4, /line break/],
  ["a value that its type refuses", "read.jsonl()", "value", '"a"\n7\n"b"\n', 4, /t\.text/],
])("%s is set aside", async (_name, format, key, input, offset, reason) => {
  const site = siteOf(`input: ${format}, reducers: 0, map: (_, value, ctx) => ctx.emit(${key}, 1)`, input);
  await runOn(site, { skipBad: 1 });
  expect(site.text()).toBe("a\t1\nb\t1\n");
  expect(setAside(site)).toMatchObject([{ offset, reason: expect.stringMatching(reason) }]);
});

const MANY = Array.from({ length: 6 }, (_, i) => `ok${i}\nbad${i}\n`).join("");

test.each([
  ["the default is to stop", {}, /^map failed: Error: no bad0/],
  ["the limit holds in one task", { skipBad: 5 }, /^too many bad records \(limit 5\).*no bad5.*line 12/s],
  [
    "the limit holds across tasks",
    { skipBad: 5, splitSize: 9 },
    /^too many bad records \(limit 5\)\. Run without --skip-bad/,
  ],
])("%s", async (_name, options, message) => {
  const site = siteOf(THROWING, MANY);
  const error = await runOn(site, options).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(existsSync(site.path("out"))).toBe(false);
  await expectKeptUntilNextRun(site, error.message);
});

test("the list of all tasks is in input order, counted in the summary, and hidden from the next job", async () => {
  const site = siteOf("map(_, line, ctx) { if (line[0] === 'b') throw line; ctx.emit(line, 1); }", MANY);
  const { stderr } = howdah(site.cwd, ["run", "job.ts", "in", "out", "--skip-bad", "6", "--split-size", "9"]);
  expect(stderr).toMatch(/Bad records set aside in \.howdah\/skipped\.jsonl +6\n/);
  expect(setAside(site).map(({ record }) => record)).toEqual(MANY.match(/bad\d/g));
  expect(listing(site.path("out"))).toEqual(["_SUCCESS", "part-r-00000"]);
  const next = await run("wordcount", { input: site.path("out"), output: site.path("next") });
  expect(next.records.MAP_INPUT_RECORDS).toBe(6);
});

test("when the output is printed, the list goes to standard error", () => {
  const { cwd } = siteWith({ in: Buffer.from("a\n\xe9\n", "latin1") });
  const { stdout, stderr } = howdah(cwd, ["run", "wordcount", "in", "-", "--skip-bad", "1", "--quiet"]);
  expect(stdout).toBe("a\t1\n");
  expect(JSON.parse(stderr)).toMatchObject({ file: "in", offset: 2 });
});

test("what setup and cleanup emit is kept, and a retry lists no record twice", async () => {
  const mapper = `map: class {
    setup(ctx) { ctx.emit("setup", 1); }
    map() { throw new Error("bad"); }
    cleanup(ctx) { ctx.emit("cleanup", 1); if (ctx.task.attempt === 0) process.exit(1); }
  }`;
  const site = siteOf(mapper, "x\n");
  expect(await runOn(site, { skipBad: 1 })).toMatchObject({ skipped: 1, retries: 1 });
  expect([site.text(), setAside(site).length]).toEqual(["cleanup\t1\nsetup\t1\n", 1]);
});

const SHORT_RECORDS = { "mapreduce.input.linerecordreader.line.maxlength": 8 };

test.each([
  ["truncated compressed data", "read.lines()", "in.gz", gzipSync("a\nb\n").subarray(0, -4), /truncated/],
  ["a record over the size limit", "read.lines()", "in", `a\n${"x".repeat(200_000)}\nb\n`, /too long/, SHORT_RECORDS],
  ["XML broken outside a record", 'read.xml("a")', "in", "<r><a/><!-- <a/></r>", /comment|ends|clos/],
  ["a bad CSV header", "read.csv()", "in", "x,x\n1,2\n", /twice/],
])("%s cannot be stepped over", async (_name, format, name, input, message, conf = {}) => {
  const site = siteWith({ [name]: input, "job.ts": jobFile(`input: ${format}, key: t.text, value: t.int, map() {}`) });
  await expect(runOn(site, { input: site.path(name), skipBad: 100, conf })).rejects.toThrow(message);
});

test.each([
  ["an error in reduce", 'map: (_, line, ctx) => ctx.emit(line, 1), reduce() { throw new Error("late"); }', /late/],
  [
    "a refusal after a record's first pair",
    'reducers: 0, map(_, a, ctx) { ctx.emit(a, 1); ctx.emit("\\n", 1); }',
    /line break/,
  ],
])("%s still fails the job", async (_name, spec, message) => {
  await expect(runOn(siteOf(spec, "a\n"), { skipBad: 100 })).rejects.toThrow(message);
});
