// What a run that fails may leave behind.
import { statSync } from "node:fs";
import { run } from "howdah";
import { expect } from "vitest";
import { folderWith } from "./command.ts";

/** All that is left in a site is what `message` says to remove, and it is private. Returns those paths. */
export function expectOnlyKept(site, message) {
  const named = /^To discard the work now: rm -r (.*)$/m.exec(message)?.[1].split(" ") ?? [];
  expect(site.leftovers().map(site.path), message).toEqual(named);
  for (const path of named) expect(statSync(path).mode & 0o777, path).toBe(0o700);
  return named;
}

/** The same, and the next run to that output clears it. */
export async function expectKeptUntilNextRun(site, message) {
  if (expectOnlyKept(site, message).length === 0) return;
  await run("wordcount", { ...site.options, input: folderWith({ in: "a" }), overwrite: true });
  expect([site.text(), site.leftovers()]).toEqual(["a\t1\n", []]);
}
