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
