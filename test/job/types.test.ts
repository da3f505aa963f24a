import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { ROOT } from "../support/command.ts";

test("types flow through steps, inputs and named outputs, and misfits do not compile", () => {
  const { status, stdout } = spawnSync("npx", ["tsc", "-p", "test/job"], { cwd: ROOT, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
