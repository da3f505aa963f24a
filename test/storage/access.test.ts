// What a run leaves, who may read it, and what it holds.
import { execFileSync } from "node:child_process";
import { chownSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { run } from "howdah";
import { expect, test } from "vitest";
import { MemoryFileSystem, OutputCommitter } from "../../dist/internal.js";
import { jobFile } from "../support/command.ts";
import { TINY_BUFFERS } from "../support/jobs.ts";
import { OLD_OUTPUT, siteWith } from "../support/sites.ts";
import { systemError, watching } from "./disk.ts";

const modeOf = (path) => (statSync(path).mode & 0o777).toString(8);
const treeOf = (folder) => ["", ...readdirSync(folder, { recursive: true }).sort()];
const modesIn = (folder) => Object.fromEntries(treeOf(folder).map((name) => [name, modeOf(join(folder, name))]));

/** Groups by address and writes only counts. */
const COUNTING = jobFile(`key: t.text, value: t.int, outputKey: t.int, outputValue: t.null,
  map(_offset, line, ctx) { if (line.startsWith("bad")) throw new Error("no"); ctx.emit(line, 1); },
  reduce(_address, ones, ctx) { ctx.emit([...ones].length, null); ctx.output("more/ones").emit(1, null); }`);
const ADDRESSES = `${"ada@example.org\n".repeat(300)}ben@example.org\nbad@example.org\n`;

const outputModes = (folder, file) => ({
  "": folder,
  ".howdah": folder,
  ".howdah/run.json": file,
  ".howdah/skipped.jsonl": "600",
  _SUCCESS: file,
  more: folder,
  "more/ones-r-00000": file,
  "part-r-00000": file,
});

test("every file of a run is private or in the output, where only skipped.jsonl holds more than the results", async () => {
  const site = siteWith({ in: ADDRESSES, "job.ts": COUNTING, "usual/file": "" });
  const own = treeOf(site.cwd);
  const unfinished = new Set();
  const onProgress = () => {
    const folders = site.leftovers();
    expect(folders.map((name) => modeOf(site.path(name)))).toEqual(["700", "700"]);
    for (const name of treeOf(site.cwd).filter((each) => !own.includes(each))) {
      const folder = folders.findIndex((each) => `${name}/`.startsWith(`${each}/`));
      const kind = name.slice(folders[folder]?.length).replace(/[^/]*\.(run|out)$/, "*.$1");
      unfinished.add(`${["work", "scratch"][folder]}${kind}`);
    }
  };
  await run(site.job, { ...site.options, skipBad: 1, conf: TINY_BUFFERS, onProgress });
  expect([...unfinished].sort()).toEqual([
    ...["scratch", "scratch/*.run", "scratch/output"],
    ...["work", "work/journal", "work/output", "work/results", "work/results/*.out", "work/scratch"],
  ]);

  const out = site.path("out");
  expect(treeOf(site.cwd).filter((name) => !/^out\b/.test(name))).toEqual(own);
  expect(modesIn(out)).toEqual(outputModes(modeOf(site.path("usual")), modeOf(site.path("usual/file"))));
  const files = treeOf(out).filter((name) => statSync(join(out, name)).isFile());
  const addressesIn = (name) => readFileSync(join(out, name), "utf8").match(/\w+@example/g) ?? [];
  expect(files.flatMap((name) => addressesIn(name).map((address) => [name, address]))).toEqual([
    [".howdah/skipped.jsonl", "bad@example"],
  ]);
});

test.each([
  ["-R go= out", "700", "600"],
  ["-R o= out", "750", "640"],
  ["700 out", "700", "644"],
  ["600 out/part-r-00000", "755", "600"],
  ["-R a+rwX out", "755", "644"],
])("after chmod %s, overwrite gives folders %s and files %s", async (change, folder, file) => {
  const umask = process.umask(0o022);
  try {
    const site = siteWith({ in: ADDRESSES, "job.ts": COUNTING, ...OLD_OUTPUT });
    execFileSync("chmod", change.split(" "), { cwd: site.cwd });
    await run(site.job, { ...site.options, skipBad: 1, overwrite: true });
    expect(modesIn(site.path("out"))).toEqual(outputModes(folder, file));
  } finally {
    process.umask(umask);
  }
});

/** What the committer allows a new output, if the old folder and its part have these modes and groups. */
async function accessAfter(folder, part) {
  const store = new MemoryFileSystem();
  for (const name of ["out/_SUCCESS", "out/part-r-00000", "new/_SUCCESS"]) store.write(name, "");
  const tree = store.tree.bind(store);
  store.tree = async (path) =>
    (await tree(path)).map((entry) => ({ ...entry, ...(entry.kind === "folder" ? folder : part) }));
  const allowed = [];
  store.restrict = async (_path, access) => void allowed.push(access);
  const committer = new OutputCommitter(store, "out", "out");
  await committer.claim(true);
  await committer.commit({ store, path: "new", old: "old", skipped: false });
  return allowed;
}

test.each([
  ["is kept if it may do more than others", [0o750, "a"], [0o640, "a"], { folders: 0o750, files: 0o640, group: "a" }],
  ["is kept if it may do less", [0o705, "a"], [0o604, "a"], { folders: 0o705, files: 0o604, group: "a" }],
  ["does not matter if it is as others", [0o755, "a"], [0o644, "a"], { folders: 0o755, files: 0o644 }],
  ["of the folder gets nothing of another's", [0o755, "a"], [0o640, "b"], { folders: 0o755, files: 0o600 }],
])("the group %s", async (_name, folder, part, access) => {
  const entryOf = ([mode, group]) => ({ mode, group });
  expect(await accessAfter(entryOf(folder), entryOf(part))).toEqual([access]);
});

// Only root can give a file to any group.
const OTHER_GROUP = process.getuid() === 0 ? 4242 : process.getgroups().find((id) => id !== process.getgid());

test.runIf(OTHER_GROUP !== undefined).each([
  ["keeps the group", false, OTHER_GROUP, ["750", "640"]],
  ["gives its own group nothing if it may not keep the old one", true, process.getgid(), ["700", "600"]],
])("overwrite on disk %s", async (_name, refused, group, modes) => {
  const site = siteWith({ in: "a", ...OLD_OUTPUT });
  for (const name of treeOf(site.path("out"))) chownSync(site.path(`out/${name}`), -1, OTHER_GROUP);
  execFileSync("chmod", ["-R", "g=rX,o=", site.path("out")]);
  const hook = (operation) => (refused && operation === "setGroup" ? systemError("EPERM") : undefined);
  await watching(site.cwd, hook, () => run("wordcount", { ...site.options, overwrite: true }));
  const paths = ["out", "out/part-r-00000"].map(site.path);
  expect([paths.map((path) => statSync(path).gid), paths.map(modeOf)]).toEqual([[group, group], modes]);
});
