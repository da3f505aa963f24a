// Mistakes that would otherwise pass in silence.
import { defineJob, run, runInMemory, t } from "howdah";
import { expect, test } from "vitest";
import { folderWith } from "../support/command.ts";
import { jobAt, runOnText } from "../support/jobs.ts";

const job = (fields) => jobAt(`key: t.text, value: t.int, ${fields}`);

test.each([
  "*map(_offset, line) { yield [line, 1]; }",
  "async *map(_offset, line, ctx) { ctx.emit(line, 1); }",
  "map: (_offset, line, ctx) => ctx.emit(line, 1), *reduce(key) { yield [key, 1]; }",
])("a generator is refused, not run to an empty result: %s", async (fields) => {
  await expect(runOnText(job(fields), "a\n")).rejects.toThrow(/generator/);
});

test.each(["a", "a b"])("an emit that the job did not await is not lost in silence: %s", async (text) => {
  const map = `map(_offset, line, ctx) {
    line.split(" ").forEach(async (word) => { await new Promise((go) => setTimeout(go, 200)); ctx.emit(word, 1); });
  }`;
  await expect(runOnText(job(map), text)).rejects.toThrow(/after its task had ended.*await/);
});

test("data in a thrown message cannot drive the terminal", async () => {
  const error = await runOnText(job("map(_offset, line) { throw new Error(line); }"), "\x1b[2J").catch((e) => e);
  expect(error.message).not.toContain("\x1b");
});

test("an empty output name is a wrong call", async () => {
  await expect(run("wordcount", { input: folderWith({ a: "x" }), output: "" })).rejects.toMatchObject({
    name: "UsageError",
  });
});

test("runInMemory refuses a lone surrogate in its text", async () => {
  await expect(runInMemory(defineJob({ key: t.long, value: t.text }), "a\ud83d")).rejects.toThrow(/surrogate/);
});
