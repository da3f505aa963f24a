import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { COMMAND, folderWith, howdah, jobFile, partsOf, ROOT } from "../support/command.ts";
import { listing } from "../support/jobs.ts";

const WORDS = join(ROOT, "examples/data/product-words.txt");
const COUNTS = "folder\t3\nnotebook\t4\npen\t4\n";

describe("howdah run", () => {
  test("takes the line that people type for Hadoop, and sums up", () => {
    const cwd = folderWith();
    const settings = ["-Dmapreduce.framework.name=local", "-Dfs.defaultFS=file:///"];
    const { status, stdout, stderr } = howdah(cwd, ["run", "wordcount", ...settings, WORDS, "out"]);
    expect([status, stdout]).toEqual([0, ""]);
    expect(listing(join(cwd, "out"))).toEqual(["_SUCCESS", "part-r-00000"]);
    expect(partsOf(join(cwd, "out"))).toEqual({ "part-r-00000": COUNTS });
    expect(stderr).toMatch(/Map input records +6\n.*Map output records +11\n.*Reduce output records +3\n/s);
    expect(stderr).not.toContain("\x1b");
  });

  test("reads standard input among files, and leaves nothing behind when it prints", () => {
    const cwd = folderWith({ a: "first\n", b: "last\n" });
    const args = ["run", "wordcount", "a", "-", "b", "-", "--reducers", "0", "--quiet", "--tmp-dir", "."];
    expect(howdah(cwd, args, { input: "piped\n" })).toEqual({
      status: 0,
      stdout: "first\t1\npiped\t1\nlast\t1\n",
      stderr: "",
    });
    expect(readdirSync(cwd).sort()).toEqual(["a", "b"]);
  });

  test("--json prints the result as data", () => {
    const { stdout } = howdah(folderWith(), [
      "run",
      "wordcount",
      WORDS,
      "out",
      "--json",
      "-D",
      "mapreduce.job.reduces=2",
    ]);
    expect(JSON.parse(stdout)).toMatchObject({
      parts: ["part-r-00000", "part-r-00001"],
      records: { MAP_OUTPUT_RECORDS: 11 },
    });
  });

  test("a job's params are flags, and its counters are in the summary", () => {
    const spec = `key: t.text, value: t.long, reduce: agg.sum(),
      params: { minLength: param.integer({ default: 1, description: "Shortest word" }), upper: param.boolean() },
      map(_offset, line, { params, emit, counter }) {
        for (const word of line.split(" ")) {
          if (word.length < params.minLength) counter("words", "short").add();
          else emit(params.upper ? word.toUpperCase() : word, 1);
        }
      }`;
    const cwd = folderWith({ "job.ts": jobFile(spec) });
    const { stdout, stderr } = howdah(cwd, [
      "run",
      "job.ts",
      "--upper",
      WORDS,
      "-",
      "--min-length",
      "4",
      "--split-size",
      "20",
    ]);
    expect(stdout).toBe("FOLDER\t3\nNOTEBOOK\t4\n");
    expect(stderr).toMatch(/words: short +4/);
    expect(howdah(cwd, ["run", "job.ts", "--help"]).stdout).toMatch(/--min-length N +Shortest word \(default: 1\)/);
  });

  test("a job imports its own files, and packages installed beside it", () => {
    const imports = 'import { shout } from "./lib/shout.ts"; import suffix from "suffix";';
    const cwd = folderWith({
      "my jobs/job.js": jobFile(
        "key: t.text, value: t.null, map: (_, line, ctx) => ctx.emit(shout(line) + suffix, null)",
        imports,
      ),
      "my jobs/lib/shout.ts": "export const shout = (text: string): string => text.toUpperCase();",
      "my jobs/node_modules/suffix/index.js": 'module.exports = "!";',
    });
    expect(howdah(cwd, ["run", "my jobs/job.js", "-", "-"], { input: "hi" }).stdout).toBe("HI!\n");
  });

  test("what a job prints goes to standard error", () => {
    const spec = `key: t.long, value: t.text,
      map(offset, line, ctx) { console.log("hi"); process.stdout.write("there\\n"); ctx.emit(offset, line); }`;
    const cwd = folderWith({ "job.ts": jobFile(spec, 'console.log("loaded");'), in: "x\n" });
    const { stdout, stderr } = howdah(cwd, ["run", "job.ts", "in", "-", "--quiet"]);
    expect(stdout).toBe("0\tx\n");
    expect(stderr).toMatch(/^(loaded\n)+hi\nthere\n$/);
  });

  // The terminal comes from util-linux's `script`, whose flags other systems do not share.
  test.runIf(process.platform === "linux")("shows progress with rate and time left on a terminal", () => {
    const spec = "key: t.long, value: t.text, map: () => new Promise((resolve) => setTimeout(resolve, 100))";
    const cwd = folderWith({ "job.ts": jobFile(spec), in: "line\n".repeat(12) });
    const line = `"${process.execPath}" "${COMMAND}" run job.ts in out --split-size 10 --workers 1`;
    const { status, stdout } = spawnSync("script", ["-qec", line, "/dev/null"], { cwd, encoding: "utf8" });
    expect(status).toBe(0);
    const frames = stdout.split("\r\x1b[K");
    expect(frames).toContainEqual(expect.stringMatching(/^map .* \d+%.*\/s.* left$/));
    expect(frames.findLast((frame) => frame.includes("job.ts: 1 file"))).toMatch(/^job\.ts: 1 file/);
  });
});

describe("as a process", () => {
  function start(spec, output) {
    const cwd = folderWith({ "job.ts": jobFile(spec), in: "x\n" });
    const child = spawn(process.execPath, [COMMAND, "run", "job.ts", "in", output, "--quiet", "--tmp-dir", "."], {
      cwd,
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    let stderr = "";
    child.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    const ended = once(child, "close").then(([status]) => ({ status, stderr, left: readdirSync(cwd).sort() }));
    return { child, ended };
  }

  const TEN_MEGABYTES = `key: t.text, value: t.null, reducers: 3,
    map(_offset, _line, ctx) { for (let i = 0; i < 10_000; i++) ctx.emit(String(i).padEnd(999), null); }`;
  const CLEAN = { status: 0, stderr: "", left: ["in", "job.ts"] };

  test("a slow pipe gets every byte", async () => {
    const { child, ended } = start(TEN_MEGABYTES, "-");
    let bytes = 0;
    for await (const chunk of child.stdout) bytes += await sleep(3, chunk.length);
    expect([bytes, await ended]).toEqual([10_000_000, CLEAN]);
  });

  test("a reader that leaves early stops it quietly", async () => {
    const { child, ended } = start(TEN_MEGABYTES, "-");
    await once(child.stdout, "data");
    child.stdout.destroy();
    expect(await ended).toEqual(CLEAN);
  });

  test("an interrupt stops a busy mapper with 130 and no output", async () => {
    const { child, ended } = start('key: t.long, value: t.text, map() { console.log("busy"); for (;;); }', "out");
    await once(child.stderr, "data");
    child.kill("SIGINT");
    const { status, left } = await ended;
    expect([status, left.filter((name) => !name.startsWith("."))]).toEqual([130, CLEAN.left]);
  });
});

test("an existing output is refused and left untouched", () => {
  const cwd = folderWith({ "out/keep": "mine" });
  const { status, stderr } = howdah(cwd, ["run", "wordcount", WORDS, "out"]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/out already exists/)]);
  expect(readdirSync(join(cwd, "out"))).toEqual(["keep"]);
  expect(readFileSync(join(cwd, "out/keep"), "utf8")).toBe("mine");
});
