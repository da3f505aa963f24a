import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "../support/command.ts";

function check(files) {
  const args = ["--import", "tsx", "scripts/check-imports.ts", folderWith(files)];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" });
  return { status, lines: stderr.split("\n").filter(Boolean) };
}

const reachingTheDisk = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`cli/${i}.ts`, 'import fs from "node:fs/promises";']));

test("imports from earlier layers pass, and so do 20 of node:fs", () => {
  const files = { "job/a.ts": 'import { t } from "../types/t.ts";', "patterns/a.ts": 'import { t } from "howdah";' };
  expect(check({ ...files, ...reachingTheDisk(20) })).toEqual({ status: 0, lines: [] });
});

test.each([
  [{ "types/a.ts": 'import type {\n  A,\n} from "../job/a.ts";' }, "types comes before job"],
  [{ "job/a/b.ts": 'export * from "../../cli/a.ts";' }, "job comes before cli"],
  [{ "task/a.ts": 'const a = await import("../driver/a.ts");' }, "task comes before driver"],
  [{ "patterns/a.ts": 'import "../types/a.ts";' }, "only the public API"],
  [{ "new/a.ts": "" }, "is in no layer"],
  [reachingTheDisk(21), "21 files import node:fs"],
])("a breach fails (%#)", (files, message) => {
  expect(check(files)).toEqual({ status: 1, lines: [expect.stringContaining(message)] });
});
