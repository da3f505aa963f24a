import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { COMMAND, jobFile, partsOf } from "../support/command.ts";
import { countWords, siteWith, sortedLines } from "../support/sites.ts";

/** The result of `howdah run` when it may have 256 files open. */
function runWithFewFiles({ cwd }, ...args) {
  const line = [process.execPath, COMMAND, "run", ...args, "--json", "--workers", "2"];
  const { stdout, stderr } = spawnSync("sh", ["-c", 'ulimit -n 256 && exec "$@"', "sh", ...line], {
    cwd,
    encoding: "utf8",
  });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("2,000 spills merge under ulimit -n 256", () => {
  const lines = Array.from({ length: 20_000 }, (_, i) => `${`${(i * 7919) % 20_000}`.padEnd(100, "x")}\n`);
  const site = siteWith({ in: lines.join("") });
  const { shuffle } = runWithFewFiles(site, "sort", "in", "out", "-Dmapreduce.task.io.sort.mb=0.001");
  expect(shuffle.spills).toBeGreaterThanOrEqual(2000);
  expect(site.text() === lines.sort().join("")).toBe(true);
});

test("20,000 one-line files share a few tasks, and ctx.file is right for each", () => {
  const names = Array.from({ length: 20_000 }, (_, i) => `in/${i}`);
  const job = jobFile("key: t.text, value: t.text, map: (_offset, line, ctx) => ctx.emit(ctx.file, line)");
  const site = siteWith({ ...Object.fromEntries(names.map((name) => [name, `${name}\n`])), "job.ts": job });
  expect(runWithFewFiles(site, "job.ts", "in", "out").mapTasks).toBeLessThan(10);
  const lines = names.sort().map((name) => `${name}\t${name}\n`);
  expect(site.text() === lines.join("")).toBe(true);
});

test("3,000 reducers each write their part", () => {
  const text = Array.from({ length: 10_000 }, (_, i) => `w${i % 6000}\n`).join("");
  const site = siteWith({ in: text });
  runWithFewFiles(site, "wordcount", "in", "out", "--reducers", "3000", "--split-size", "30k");
  const parts = partsOf(site.path("out"));
  expect(Object.keys(parts)).toHaveLength(3000);
  expect(sortedLines(Object.values(parts).join(""))).toEqual(countWords(text));
});

const TINY_TASKS = `key: t.text, value: t.long, reduce: agg.sum(),
  map(_offset, line, ctx) {
    if (line === "bad") throw new Error("no good");
    ctx.emit(line, 1);
    ctx.emit("task " + ctx.task.index, 1);
    if (line === "w007") ctx.output("sevens").emit(line, ctx.task.index);
  }`;
const tinyLines = Array.from({ length: 3000 }, (_, i) => `w${`${i % 600}`.padStart(3, "0")}`);

test("tiny map tasks fill one table, and each keeps its index, its counts and its named outputs", () => {
  const site = siteWith({ in: `${tinyLines.join("\n")}\n`, "job.ts": jobFile(TINY_TASKS) });
  const result = runWithFewFiles(site, "job.ts", "in", "out", "--split-size", "25");
  // A task takes the line that starts at the end of its split, as in Hadoop.
  const taskOf = (line) => Math.max(Math.ceil(line / 5) - 1, 0);
  const counts = new Map();
  for (const key of tinyLines.flatMap((line, i) => [line, `task ${taskOf(i)}`]))
    counts.set(key, (counts.get(key) ?? 0) + 1);
  expect(sortedLines(partsOf(site.path("out"))["part-r-00000"])).toEqual(
    [...counts].map(([key, count]) => `${key}\t${count}\n`).sort(),
  );
  expect(result).toMatchObject({
    mapTasks: 600,
    retries: 0,
    records: { MAP_INPUT_RECORDS: 3000, MAP_OUTPUT_RECORDS: 6000 },
  });
  expect(result.shuffle.spills).toBeLessThan(100);
  const sevens = [7, 607, 1207, 1807, 2407].map((line) => `sevens-m-${`${taskOf(line)}`.padStart(5, "0")}`);
  expect(result.namedOutputs).toEqual(sevens);
});

test("a failure among tiny map tasks names the one that failed", () => {
  const site = siteWith({
    in: `${tinyLines.join("\n")}\n`.replace("w012\n", "bad\n\n"),
    "job.ts": jobFile(TINY_TASKS),
  });
  const { stderr } = spawnSync(process.execPath, [COMMAND, "run", "job.ts", "in", "out", "--split-size", "25"], {
    cwd: site.cwd,
    encoding: "utf8",
  });
  expect(stderr).toContain("no good");
  expect(stderr).toMatch(/\bmap 2\b/);
});
