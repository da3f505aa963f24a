import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { run } from "howdah";
import { describe, expect, test } from "vitest";
import { systemError, watching } from "../storage/disk.ts";
import { jobFile } from "../support/command.ts";
import { countWords, filesIn, siteWith, start } from "../support/sites.ts";

const TEXT = "a\nb\nc\na\nb\na\n";
const ANSWER = countWords(TEXT).join("");

/** Runs a job to the end of a phase. From then on no file operation gets through, as after a kill. */
async function killAfter(site, job, options, phase, step = 1) {
  let killed = false;
  const onProgress = (now) => {
    killed ||= now.step === step && now.phase === phase && now.tasks === now.totalTasks;
    if (killed) throw new Error("killed");
  };
  const hook = () => (killed ? systemError("EIO") : undefined);
  await expect(watching(site.cwd, hook, () => run(job, { ...options, onProgress }))).rejects.toThrow("killed");
  expect(site.leftovers()).toHaveLength(2);
}

function flipByte(path, position = 3) {
  const bytes = readFileSync(path);
  bytes[position < 0 ? bytes.length + position : position] ^= 1;
  writeFileSync(path, bytes);
}

test("after a real kill, the same command runs only the tasks that had not finished", async () => {
  const spec = `key: t.text, value: t.int, reduce: agg.sum(), map(offset, line, ctx) {
    if (line === "b" && offset > 2 && process.env.DIE) { process.kill(process.pid, "SIGKILL"); for (;;); }
    console.log("mapping " + offset);
    ctx.counter("seen", "lines").add(1);
    ctx.emit(line, 1);
  }`;
  const site = siteWith({ in: TEXT, "job.ts": jobFile(spec) });
  const args = ["run", "job.ts", "in", "out", "--split-size", "3", "--workers", "1", "--resume"];
  expect((await start(site, args, { env: { ...process.env, DIE: "1" } }).ended).signal).toBe("SIGKILL");
  const { stderr } = await start(site, args).ended;
  expect(stderr.match(/mapping \d+/g)).toEqual(["mapping 8", "mapping 10"]);
  expect(stderr).toMatch(/Tasks reused +2\n.*seen: lines +6\n/s);
  expect([site.text(), site.leftovers()]).toEqual([ANSWER, []]);
});

describe("saved data", () => {
  const runs = (site) => filesIn(site.cwd, /\.run$/);
  const parts = (site) => filesIn(site.cwd, /\.out$/).filter((path) => statSync(path).size > 0);
  const journal = (site) => filesIn(site.cwd, /journal$/)[0];
  const loseTmp = (site) => {
    rmSync(site.path("tmp"), { recursive: true });
    mkdirSync(site.path("tmp"));
  };

  // Three maps and two reduces. A map that runs again makes both reduces run again.
  test.each([
    ["is reused when it is whole", () => {}, 5],
    ["with a corrupt spill", (site) => flipByte(runs(site)[0]), 2],
    ["with a spill cut short", (site) => truncateSync(runs(site)[0], 5), 2],
    ["with a missing spill", (site) => rmSync(runs(site)[0]), 2],
    ["with a corrupt part", (site) => flipByte(parts(site)[0], 0), 4],
    ["with a part that has grown", (site) => appendFileSync(parts(site)[0], "z\t1\n"), 4],
    ["with a missing part", (site) => rmSync(parts(site)[0]), 4],
    ["with a corrupt last line in the journal", (site) => flipByte(journal(site), -10), 4],
    ["with an empty journal", (site) => truncateSync(journal(site)), 0],
    ["with an emptied temporary folder", loseTmp, 0],
    [
      "with the way to its scratch folder lost",
      (site) => {
        truncateSync(filesIn(site.cwd, /scratch$/)[0]);
        loseTmp(site);
      },
      0,
    ],
  ])("%s", async (_name, damage, reusedTasks) => {
    const site = siteWith({ in: TEXT });
    const options = { ...site.options, splitSize: 4, reducers: 2 };
    await killAfter(site, "wordcount", options, "reduce");
    damage(site);
    expect(await run("wordcount", { ...options, resume: true })).toMatchObject({ reusedTasks });
    expect([site.text(), site.leftovers()]).toEqual(["a\t3\nc\t1\nb\t2\n", []]);
  });

  test("is cleared without the flag, but not by a wrong call", async () => {
    const site = siteWith({ in: TEXT });
    await killAfter(site, "wordcount", site.options, "map");
    const saved = site.leftovers();
    await expect(run("wordcount", { ...site.options, input: site.path("typo") })).rejects.toThrow(/does not exist/);
    expect(site.leftovers()).toEqual(saved);
    expect((await run("wordcount", site.options)).reusedTasks).toBe(0);
    expect([site.text(), site.leftovers()]).toEqual([ANSWER, []]);
  });

  test("includes the sample of a sort", async () => {
    const site = siteWith({ in: TEXT });
    const options = { ...site.options, splitSize: 4, reducers: 2 };
    await killAfter(site, "sort", options, "map");
    expect((await run("sort", { ...options, resume: true })).reusedTasks).toBe(6);
    expect(site.text()).toBe("a\na\na\nb\nb\nc\n");
  });
});

describe("what the results depend on", () => {
  const spec = `key: t.text, value: t.null, reducers: 0,
    params: { tag: { ...param.string({ optional: true }), parse: (text) => new RegExp(text) } },
    map(_offset, line, ctx) {
      const side = readFileSync(ctx.sideFile("side"), "utf8");
      ctx.emit([line, own, side, ctx.conf.get("tag"), ctx.params.tag.source].join(""), null);
    }`;
  const imports = 'import { readFileSync } from "node:fs"; import own from "./own.ts";';
  const replaceInSecret = (path, text) => {
    writeFileSync(path, text);
    utimesSync(path, 1000, 1000);
  };

  test.each([
    ["nothing", () => {}, "aaaaa\n", 1],
    ["the input, with its size and time kept", (site) => replaceInSecret(site.path("in/1"), "b"), "baaaa\n"],
    ["the list of inputs", (site) => writeFileSync(site.path("in/2"), "b"), "aaaaa\nbaaaa\n"],
    ["code that the job imports", (site) => writeFileSync(site.path("own.ts"), 'export default "b"'), "abaaa\n"],
    ["a side file", (site) => writeFileSync(site.path("side"), "b"), "aabaa\n"],
    ["a setting", () => ({ conf: { tag: "b" } }), "aaaba\n"],
    ["a param", () => ({ params: { tag: "b" } }), "aaaab\n"],
  ])("a change in %s", async (_name, change, text, reusedTasks = 0) => {
    const site = siteWith({ "in/1": "", side: "a", "own.ts": 'export default "a"', "job.ts": jobFile(spec, imports) });
    replaceInSecret(site.path("in/1"), "a");
    const options = { ...site.options, files: [site.path("side")], conf: { tag: "a" }, params: { tag: "a" } };
    await killAfter(site, site.job, options, "map");
    expect(await run(site.job, { ...options, ...change(site), resume: true })).toMatchObject({ reusedTasks });
    expect([site.text(), site.leftovers()]).toEqual([text, []]);
  });
});

describe("a pipeline", () => {
  const job = `import { agg, defineJob, pipeline, resultsOf, t } from "howdah";
    const count = defineJob({ key: t.text, value: t.int, reduce: agg.sum(), map(_offset, line, ctx) {
      if (line === "c") throw new Error("bad");
      ctx.emit(line, 1);
      ctx.output("seen").emit(line, 0);
    } });
    const swap = defineJob({ input: resultsOf(count), key: t.int, value: t.text, map: (word, n, ctx) => ctx.emit(n, word) });
    export default pipeline(count, swap);`;

  test.each([
    ["keeps its finished steps", () => {}, 3],
    ["runs a step again whose results are corrupt", (site) => flipByte(filesIn(site.path("tmp"), /\.out$/)[0], -1), 0],
  ])("%s", async (_name, damage, reusedTasks) => {
    const site = siteWith({ in: TEXT, "job.ts": job });
    const options = { ...site.options, skipBad: 1 };
    await killAfter(site, site.job, options, "map", 2);
    damage(site);
    expect(await run(site.job, { ...options, resume: true })).toMatchObject({ reusedTasks, skipped: 1 });
    expect([site.text(), site.leftovers()]).toEqual(["2\tb\n3\ta\n", []]);
    expect(readFileSync(site.path("out/seen-step1-m-00000"), "utf8")).toBe("a\t0\nb\t0\na\t0\nb\t0\na\t0\n");
    expect(readFileSync(site.path("out/.howdah/skipped.jsonl"), "utf8")).toMatch(/^.*"record":"c"}\n$/);
  });

  test("fails if a step's results are damaged before the next reads them", async () => {
    const site = siteWith({ in: TEXT, "job.ts": job });
    const onProgress = ({ step, phase, tasks }) => {
      if (step === 1 && phase === "reduce" && tasks === 1) flipByte(filesIn(site.path("tmp"), /\.out$/)[0], -1);
    };
    await expect(run(site.job, { ...site.options, skipBad: 1, onProgress })).rejects.toThrow(/scratch file .* corrupt/);
  });
});
