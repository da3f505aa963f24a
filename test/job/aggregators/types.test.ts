import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { ROOT } from "../../support/command.ts";

test("result types follow from the value type, and misfits do not compile", () => {
  const { status, stdout } = spawnSync("npx", ["tsc", "-p", "test/job/aggregators"], { cwd: ROOT, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
