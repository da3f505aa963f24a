import { join } from "node:path";
import { defineJob, param, pipeline, runInMemory, t, withParams } from "howdah";
import { expect, test } from "vitest";
import { folderWith, howdah } from "../support/command.ts";
import { runOn } from "../support/jobs.ts";

const SOURCE = `import { agg, defineJob, t, withParams } from "howdah";
const survey = async (_params, { files }) => ({ bytes: files.input.reduce((sum, file) => sum + file.size, 0) });
export default withParams({ params: {}, survey }, (_params, found) =>
  defineJob({ key: t.text, value: t.long, map: (_at, line, ctx) => ctx.emit(line, found.bytes), reduce: agg.sum() }),
);`;
const FILES = { "job.ts": SOURCE, "in/a": "x\ny\n", "in/b": "x\n" };

const tagging = (survey) =>
  withParams({ params: { tag: param.string({ default: "p" }) }, survey }, (_params, found) =>
    defineJob({ key: t.text, value: t.text, map: (_key, value, ctx) => ctx.emit(`${found}`, value) }),
  );

test("every task of a run gets what the survey found", async () => {
  const folder = folderWith(FILES);
  const { text } = await runOn(join(folder, "job.ts"), join(folder, "in"), { splitSize: 2, workers: 2 });
  expect(text).toBe("x\t12\ny\t6\n");
});

test("stages and check survey the input too", () => {
  const folder = folderWith(FILES);
  expect(howdah(folder, ["stages", "reduce", "job.ts", "in"])).toMatchObject({ status: 0, stdout: "x\t12\ny\t6\n" });
  expect(howdah(folder, ["check", "job.ts", "in"]).stdout).toContain("do not depend on how the work was divided");
});

test("each run surveys once in memory", async () => {
  let surveys = 0;
  const job = tagging(async ({ tag }) => `${tag}${++surveys}`);
  const params = { tag: "q" };
  expect((await runInMemory(job, "a\n", { params })).output).toEqual([["q1", "a"]]);
  expect((await runInMemory(job, "a\n", { params })).output).toEqual([["q2", "a"]]);
});

test("each job of a pipeline gets its own survey's result", async () => {
  const job = pipeline(
    tagging(async () => "first"),
    tagging(async () => 0),
  );
  expect((await runInMemory(job, "a\n")).output).toEqual([["0", "a"]]);
});

test("a job that withParams builds cannot lose its survey in silence", async () => {
  const job = withParams({ params: { tag: param.string({ default: "p" }) } }, () => tagging(async () => "found"));
  await expect(runInMemory(job, "a\n")).rejects.toThrow("survey");
});

test("a survey that throws stops the job", async () => {
  const job = tagging(() => Promise.reject(new Error("no luck")));
  await expect(runInMemory(job, "a\n")).rejects.toThrow(/survey.*no luck/s);
});
