// `run` as a library, and small versions of the inputs that exhaust memory.
import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { defineJob, run, t } from "howdah";
import { describe, expect, test } from "vitest";
import { folderWith, howdah, jobFile } from "../support/command.ts";
import { jobAt, listing, runOn, runOnText, TINY_BUFFERS } from "../support/jobs.ts";

test("progress runs through both phases, and the output appears only after them", async () => {
  const folder = folderWith({ in: "a b\n".repeat(100) });
  const events = [];
  const onProgress = (progress) => events.push({ ...progress, visible: listing(folder).join() });
  await run("wordcount", {
    input: join(folder, "in"),
    output: join(folder, "out"),
    splitSize: 100,
    workers: 2,
    onProgress,
  });
  const last = (phase) => events.findLast((event) => event.phase === phase);
  expect(last("map")).toMatchObject({ bytes: 400, totalBytes: 400, tasks: 4, totalTasks: 4, visible: "in" });
  expect(last("reduce")).toMatchObject({ tasks: 1, totalTasks: 1, visible: "in" });
  expect(listing(folder)).toEqual(["in", "out"]);
});

test("a signal stops a busy run, which rejects with its reason", async () => {
  const folder = folderWith({ in: "x" });
  const controller = new AbortController();
  const running = run(jobAt("key: t.long, value: t.text, map() { for (;;); }"), {
    input: join(folder, "in"),
    output: join(folder, "out"),
    tmpDir: folder,
    signal: controller.signal,
    onProgress: () => controller.abort(new Error("enough")),
  });
  await expect(running).rejects.toThrow("enough");
  expect(listing(folder)).toEqual(["in"]);
});

test("runs at the same time keep apart, and remove their scratch files", async () => {
  const tmpDir = folderWith();
  const job = pathToFileURL(jobAt("key: t.long, value: t.text"));
  const results = await Promise.all(["a", "b"].map((text) => runOnText(job, text, { tmpDir })));
  expect(results.map(({ text }) => text)).toEqual(["0\ta\n", "0\tb\n"]);
  expect(readdirSync(tmpDir)).toEqual([]);
});

test("a job object runs in the calling thread, and only what needs its file is refused", async () => {
  const job = defineJob({ key: t.long, value: t.text });
  expect((await runOnText(job, "a\nb\n")).text).toBe("0\ta\n2\tb\n");
  await expect(runOnText(job, "", { resume: true })).rejects.toThrow(/job's file/);
});

test("a sum of doubles is exact however the work is divided", async () => {
  const job = jobAt("key: t.null, value: t.double, map: (_, line, ctx) => ctx.emit(null, +line), reduce: agg.sum()");
  const input = `1e100\n${"0.1\n".repeat(100)}-1e100\n`;
  for (const splitSize of [30, 1000]) {
    expect((await runOnText(job, input, { splitSize, conf: TINY_BUFFERS })).text).toBe("10.0\n");
  }
});

describe("memory", () => {
  test("more distinct keys than the budget holds spill, and all come out", async () => {
    const words = Array.from({ length: 500_000 }, (_, i) => `key${i}`);
    const { text, shuffle, mapTasks } = await runOnText("wordcount", words.join("\n"), { memory: "8m", workers: 1 });
    expect(shuffle.spills).toBeGreaterThan(mapTasks);
    expect(text === `${words.sort().join("\t1\n")}\t1\n`).toBe(true);
  });

  test("the values of a hot key stream through a heap that could not hold them", () => {
    const spec = `key: t.null, value: t.text, outputValue: t.long,
      map(_offset, _line, ctx) { for (let i = 0; i < 500_000; i++) ctx.emit(null, String(i).padEnd(200)); },
      reduce(_key, values, ctx) {
        let inOrder = 0;
        for (const value of values) if (Number(value) === inOrder) inOrder++;
        ctx.emit(null, inOrder);
        ctx.counter("memory", "buffers").add(process.memoryUsage().arrayBuffers);
      }`;
    const cwd = folderWith({ "job.ts": jobFile(spec), in: "x" });
    const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=48" };
    const { stdout, stderr } = howdah(cwd, ["run", "job.ts", "in", "-", "--memory", "16m", "--json"], { env });
    expect(stdout).toBe("500000\n");
    expect(JSON.parse(stderr).counters.memory.buffers).toBeLessThan(48e6);
  });

  test("a kept substring does not keep its line", async () => {
    const input = join(folderWith(), "in");
    for (let i = 0; i < 100; i++) appendFileSync(input, `${`${i}`.padStart(20, "k").padEnd(1e6, "x")}\n`);
    const spec = `key: t.text, value: t.text, reduce: agg.max(), map: class {
      map(_offset, line, ctx) { ctx.emit(line.slice(0, 20), line.slice(1, 21)); }
      cleanup(ctx) {
        setFlagsFromString("--expose-gc");
        runInNewContext("gc")();
        ctx.counter("memory", "heap").add(process.memoryUsage().heapUsed);
      }
    }`;
    const imports = 'import { setFlagsFromString } from "node:v8"; import { runInNewContext } from "node:vm";';
    const { records, counters } = await runOn(jobAt(spec, imports), input, { splitSize: "1g" });
    expect(records.REDUCE_OUTPUT_RECORDS).toBe(100);
    expect(counters.memory.heap).toBeLessThan(40e6);
  });
});
