// The suite of test/executors, on YARN.
import { join } from "node:path";
import { expect, test } from "vitest";
import { inputArguments, LATE_EMIT, SUITE } from "../executors/suite.ts";
import { folderWith, partsOf } from "../support/command.ts";
import { howdahWithCluster, PATIENT, runJob } from "./support/runs.ts";

test.each(SUITE)("$name", PATIENT, async (each) => {
  const cwd = folderWith(each.inputs);
  await runJob(cwd, [each.job, ...inputArguments(each), "out", "--runner", "yarn"]);
  expect(Object.values(partsOf(join(cwd, "out")))).toEqual(each.parts);
});

test("an emit that is not awaited fails the job, though its error is caught", PATIENT, async () => {
  const flags = ["--runner", "yarn", "-Dmapreduce.map.maxattempts=1"];
  const result = await howdahWithCluster(folderWith({ in: "a\n" }), ["run", LATE_EMIT.job, "in", "out", ...flags]);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(LATE_EMIT.message) });
});
