import { existsSync, readFileSync } from "node:fs";
import { run } from "howdah";
import { expect, test } from "vitest";
import { howdah, jobFile } from "../support/command.ts";
import { listing, TINY_BUFFERS } from "../support/jobs.ts";
import { countWords, isAlive, siteWith, until } from "../support/sites.ts";

const TEXT = Array.from({ length: 300 }, (_, i) => `w${i}\n`).join("");

/** A word count that leaves every kind of trace, and runs `fault` late in its map or its reduce. */
function siteFailingIn(phase, fault) {
  const traces = (own, word) => `
    ctx.counter("calls", "${own}").add(1);
    ctx.output("${own}").emit(${word}, 1);
    ${own === phase ? `if (${word} === "w299") { ctx.output("try" + ctx.task.attempt).emit("", 1); ${fault} }` : ""}`;
  const spec = `key: t.text, value: t.int,
    map(_offset, line, ctx) { ctx.emit(line, 1); ${traces("map", "line")} },
    reduce(word, ones, ctx) { ctx.emit(word, [...ones].length); ${traces("reduce", "word")} }`;
  return siteWith({ in: TEXT, "job.ts": jobFile(spec, 'import { execSync } from "node:child_process";') });
}

function expectOneRetry(site, result, phase, outcome) {
  const tasks = JSON.parse(readFileSync(site.path("out/.howdah/run.json"), "utf8")).steps[0].tasks;
  expect(tasks.find(({ kind }) => kind === phase).attempts.map((each) => each.outcome)).toEqual([outcome, "done"]);
  expect(site.text()).toBe(countWords(TEXT).join(""));
  expect(readFileSync(site.path("out/map-m-00000"), "utf8")).toBe(TEXT.replaceAll("\n", "\t1\n"));
  expect(readFileSync(site.path("out/reduce-r-00000"), "utf8")).toBe(site.text());
  expect(listing(site.path("out")).filter((name) => name.startsWith("try"))).toEqual([`try1-${phase[0]}-00000`]);
  expect(result).toMatchObject({
    retries: 1,
    counters: { calls: { map: 300, reduce: 300 } },
    records: { MAP_INPUT_RECORDS: 300, MAP_OUTPUT_RECORDS: 300, REDUCE_OUTPUT_RECORDS: 300 },
  });
  expect(site.leftovers()).toEqual([]);
}

const first = (fault) => `if (ctx.task.attempt === 0) ${fault}`;
const IMPATIENT = { "mapreduce.task.timeout": 2000 };

test.each([
  ["map", 'throw new Error("once")', "failed"],
  ["reduce", 'throw new Error("once")', "failed"],
  ["map", "process.exit(0)", "crashed"],
  ["reduce", "process.exit(3)", "crashed"],
  ["map", "for (;;);", "timed out", IMPATIENT],
])("a failed attempt leaves no trace: %s, %s", async (phase, fault, outcome, conf = TINY_BUFFERS) => {
  const site = siteFailingIn(phase, first(fault));
  expectOneRetry(site, await run(site.job, { ...site.options, conf }), phase, outcome);
});

test("a task that runs out of heap is retried", () => {
  const site = siteFailingIn(
    "map",
    first("for (const kept = []; ; ) kept.push(Array.from({ length: 1000 }, Math.random));"),
  );
  const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=32" };
  const { stdout } = howdah(site.cwd, ["run", "job.ts", "in", "out", "--json", "--tmp-dir", "tmp"], { env });
  expectOneRetry(site, JSON.parse(stdout), "map", "crashed");
});

test.runIf(process.platform === "linux")(
  "a task that waits for a hung program times out, and the program ends",
  async () => {
    const site = siteFailingIn("map", first('execSync("sleep 600 & echo $! >pid; wait")'));
    const args = ["run", "job.ts", "in", "out", "--json", "--tmp-dir", "tmp", "-Dmapreduce.task.timeout=2000"];
    const { status, stdout } = howdah(site.cwd, args);
    expect(status).toBe(0);
    expectOneRetry(site, JSON.parse(stdout), "map", "timed out");
    await until(() => !isAlive(Number(readFileSync(site.path("pid"), "utf8"))));
  },
);

test("slow work that calls ctx.progress does not time out", async () => {
  const site = siteFailingIn("map", "for (const end = Date.now() + 3000; Date.now() < end; ) ctx.progress();");
  expect((await run(site.job, { ...site.options, conf: IMPATIENT })).retries).toBe(0);
});

test.each([
  ["the same error on the same record ends the job at once", 'throw new Error("always")', {}, /always.*tried 2 times/s],
  ["errors that differ use all attempts", 'throw new Error("no " + ctx.task.attempt)', {}, /no 3.*tried 4 times/s],
  ["the attempts can be set", "process.exit(7)", { "mapreduce.map.maxattempts": 3 }, /exit\(7\).*tried 3 times/s],
  ["a timeout names its setting", "for (;;);", { ...IMPATIENT, "mapreduce.map.maxattempts": 1 }, /task\.timeout/],
  ["a value that does not fit is not tried again", "ctx.emit(line, 0.5)", {}, /task: +map 0$/m],
])("%s", async (_name, fault, conf, message) => {
  const site = siteFailingIn("map", fault);
  await expect(run(site.job, { ...site.options, conf })).rejects.toThrow(message);
  expect([existsSync(site.path("out")), site.leftovers()]).toEqual([false, []]);
});

test("a job that throws as it loads is not tried, and the frame is in its own file", async () => {
  const site = siteWith({ in: "x", "job.ts": jobFile("key: t.text, value: t.int", 'throw new Error("early");') });
  await expect(run(site.job, site.options)).rejects.toThrow(/early\n +at \S*job\.ts:2:\d+$/);
});
