import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "../support/command.ts";

const MAX_MESSAGE_LENGTH = 700;
const EXPECTED = /\/\/ Error: (.*)/g;

test("types flow from source to output, and each mistake gives one short error that names it", () => {
  const source = readFileSync(join(ROOT, "test/flow/types.check.ts"), "utf8");
  const compilerOptions = { typeRoots: [join(ROOT, "node_modules/@types")] };
  const cwd = folderWith({
    "check.mts": source.replace(EXPECTED, ""),
    "tsconfig.json": JSON.stringify({ extends: join(ROOT, "tsconfig.json"), compilerOptions, include: ["check.mts"] }),
  });
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const { stdout } = spawnSync(process.execPath, [tsc, "--pretty", "false"], { cwd, encoding: "utf8" });
  const errors = stdout.trimEnd().split(/\n(?! )/);
  expect(errors).toEqual(Array.from(source.matchAll(EXPECTED), ([, words]) => expect.stringContaining(words)));
  expect(errors.filter(({ length }) => length > MAX_MESSAGE_LENGTH)).toEqual([]);
});
