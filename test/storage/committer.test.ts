// What may be replaced, and who gets to write the output.
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { run } from "howdah";
import { describe, expect, test } from "vitest";
import { jobFile, partsOf } from "../support/command.ts";
import { OLD_OUTPUT, siteWith, start, until } from "../support/sites.ts";
import { watching } from "./disk.ts";

describe("overwrite", () => {
  const overwrite = (site, more) => run("wordcount", { ...site.options, overwrite: true, ...more });

  test("keeps the old output until the new one is complete, and then all of it goes", async () => {
    const site = siteWith({ in: "new", ...OLD_OUTPUT, "out/2024/errors-m-00003.gz": "", "out/.part-r-00000.crc": "" });
    const seen = new Set();
    await overwrite(site, { onProgress: () => seen.add(site.text()) });
    expect([[...seen], site.text(), site.leftovers()]).toEqual([["old\n"], "new\t1\n", []]);
    expect(existsSync(site.path("out/2024"))).toBe(false);
  });

  test("keeps the old output if the job fails", async () => {
    const site = siteWith({ in: Buffer.from([0xe9]), ...OLD_OUTPUT });
    await expect(overwrite(site)).rejects.toThrow(/UTF-8/);
    expect([site.text(), site.leftovers()]).toEqual(["old\n", []]);
  });

  test.each([
    ["a file", { out: "mine" }, /is a file/],
    ["a folder with other files", { ...OLD_OUTPUT, "out/deep/notes.txt": "" }, /holds deep.notes\.txt/],
    ["a folder without _SUCCESS", { "out/part-r-00000": "" }, /has no _SUCCESS/],
    ["a folder with a second output in it", { ...OLD_OUTPUT, "out/second/_SUCCESS": "" }, /holds second._SUCCESS/],
    ["its own input", OLD_OUTPUT, /would remove .*part-r-00000/, "out"],
    ["its own input, by way of a link", OLD_OUTPUT, /would remove .*link/, "link"],
  ])("refuses %s", async (_name, files, message, input = "in") => {
    const site = siteWith({ in: "new", ...files });
    symlinkSync("out/part-r-00000", site.path("link"));
    await expect(overwrite(site, { input: site.path(input) })).rejects.toThrow(message);
    expect(Object.keys(files).filter((name) => !existsSync(site.path(name)))).toEqual([]);
    expect(site.leftovers()).toEqual([]);
  });

  test("spares a file that was put in the old output during the run", async () => {
    const site = siteWith({ in: "new", ...OLD_OUTPUT });
    const onProgress = () => writeFileSync(site.path("out/notes.txt"), "mine");
    await expect(overwrite(site, { onProgress })).rejects.toThrow(/another run or program wrote/);
    expect([site.text(), existsSync(site.path("out/notes.txt"))]).toEqual(["old\n", true]);
  });

  test.each([
    ["browsed", (site) => writeFileSync(site.path("out/.DS_Store"), "")],
    ["removed", (site) => rmSync(site.path("out"), { recursive: true, force: true })],
  ])("does not mind that the old output was %s during the run", async (_name, change) => {
    const site = siteWith({ in: "new", ...OLD_OUTPUT });
    await overwrite(site, { onProgress: () => change(site) });
    expect(site.text()).toBe("new\t1\n");
  });
});

describe("of two runs to one output", () => {
  const WAITING = jobFile(
    `key: t.text, value: t.null, async map(_offset, line, ctx) {
      writeFileSync("started", "");
      while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 10));
      ctx.emit(line, null);
    }`,
    'import { existsSync, writeFileSync } from "node:fs";',
  );

  async function siteWithWaitingRun() {
    const site = siteWith({ in: "first", "job.ts": WAITING });
    const first = start(site, ["run", "job.ts", "in", "out"]);
    await until(() => existsSync(site.path("started")));
    return { site, ...first };
  }

  test.each([false, true])("one wins when both start together, with overwrite %s", async (overwrite) => {
    const site = siteWith({ a: "a", b: "b", ...(overwrite && OLD_OUTPUT) });
    const runs = ["a", "b"].map((name) => run("wordcount", { ...site.options, input: site.path(name), overwrite }));
    const results = await Promise.allSettled(runs);
    const loser = results.findIndex(({ status }) => status === "rejected");
    expect(results[loser].reason.message).toMatch(/another run/);
    expect([results[1 - loser].status, site.text(), site.leftovers()]).toEqual([
      "fulfilled",
      `${"ba"[loser]}\t1\n`,
      [],
    ]);
  });

  test("the later one names the earlier, and leaves its work alone", async () => {
    const { site, child, ended } = await siteWithWaitingRun();
    await expect(run("wordcount", { ...site.options, resume: true })).rejects.toThrow(
      `process ${child.pid}, is writing`,
    );
    writeFileSync(site.path("go"), "");
    expect([(await ended).status, site.text(), site.leftovers()]).toEqual([0, "first\n", []]);
  });

  test.runIf(process.platform === "linux")("one that has been suspended for long keeps its work", async () => {
    const { site, child, ended } = await siteWithWaitingRun();
    child.kill("SIGSTOP");
    utimesSync(site.path(site.leftovers()[0]), 1000, 1000);
    await expect(run("wordcount", site.options)).rejects.toThrow(/another run/);
    child.kill("SIGCONT");
    writeFileSync(site.path("go"), "");
    expect([(await ended).status, site.text()]).toEqual([0, "first\n"]);
  });

  test("the commit decides if neither saw the other", async () => {
    const { site, ended } = await siteWithWaitingRun();
    await run("wordcount", { ...site.options, output: site.path("elsewhere") });
    renameSync(site.path("elsewhere"), site.path("out"));
    writeFileSync(site.path("go"), "");
    expect(await ended).toMatchObject({ status: 1, stderr: expect.stringMatching(/another run or program wrote out/) });
    expect([site.text(), site.leftovers()]).toEqual(["first\t1\n", []]);
  });
});

test("an old output that was moved aside for nothing stays where the error says", async () => {
  const site = siteWith({ in: "new", ...OLD_OUTPUT });
  const hook = (operation, _path, to) => {
    if (operation === "move" && to === site.path("out")) mkdirSync(site.path("out/theirs"), { recursive: true });
  };
  const running = () => run("wordcount", { ...site.options, overwrite: true });
  const { message } = await watching(site.cwd, hook, running).catch((error) => error);
  expect(partsOf(/The old output is in (.*)/.exec(message)[1])).toEqual({ "part-r-00000": "old\n" });
});
