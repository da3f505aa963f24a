// One suite on the inline and the thread executor. test/hadoop/suite.test.ts runs it on YARN.
import { join } from "node:path";
import { runInMemory } from "howdah";
import { describe, expect, test } from "vitest";
import { folderWith, howdah, partsOf } from "../support/command.ts";
import { TINY_BUFFERS } from "../support/jobs.ts";
import { inputArguments, LATE_EMIT, SUITE } from "./suite.ts";

const SPILLING = Object.entries(TINY_BUFFERS).map(([key, value]) => `-D${key}=${value}`);
const load = async (job) => (await import(job)).default;

describe.each(SUITE)("$name", (each) => {
  test("inline", async () => {
    const { parts } = await runInMemory(await load(each.job), each.inputs.input ?? each.inputs);
    expect(parts.map((part) => part.map((pair) => `${pair.join("\t")}\n`).join(""))).toEqual(each.parts);
  });

  test.each([[["--workers", "1"]], [["--workers", "3", "--split-size", "700", ...SPILLING]]])(
    "on threads, %j",
    (flags) => {
      const cwd = folderWith(each.inputs);
      const { status, stderr } = howdah(cwd, ["run", each.job, ...inputArguments(each), "out", ...flags]);
      expect(status, stderr).toBe(0);
      expect(Object.values(partsOf(join(cwd, "out")))).toEqual(each.parts);
    },
  );
});

describe("an emit that is not awaited fails the job, though its error is caught", () => {
  test("inline", async () => {
    await expect(runInMemory(await load(LATE_EMIT.job), "a\n")).rejects.toThrow(LATE_EMIT.message);
  });

  test("inline, while a timer of the caller's runs out", async () => {
    const job = await load(LATE_EMIT.job);
    setTimeout(() => {}, 40);
    await expect(runInMemory(job, "a\n")).rejects.toThrow(LATE_EMIT.message);
  });

  test.each(["0", "1"])("on threads, with %s reducers", (reducers) => {
    const result = howdah(folderWith({ in: "a\n" }), ["run", LATE_EMIT.job, "in", "-", "--reducers", reducers]);
    expect(result).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(LATE_EMIT.message) });
  });
});
