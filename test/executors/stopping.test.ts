import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { run } from "howdah";
import { describe, expect, test } from "vitest";
import { jobFile } from "../support/command.ts";
import { TINY_BUFFERS } from "../support/jobs.ts";
import { filesIn, isAlive, OLD_OUTPUT, siteWith, start, until } from "../support/sites.ts";

/** A job that spills, says so, and then never ends. */
const stuckIn = (code) =>
  jobFile(
    `key: t.int, value: t.null, map(_offset, _line, ctx) {
      for (let i = 0; i < 1000; i++) ctx.emit(i, null);
      ctx.tmpDir();
      ${code}
    }`,
    'import { execSync } from "node:child_process"; import { readFileSync, writeFileSync } from "node:fs";',
  );
const BUSY = stuckIn('writeFileSync(new URL("started", import.meta.url), ""); for (;;);');
const SPILLING = Object.entries(TINY_BUFFERS).map(([key, value]) => `-D${key}=${value}`);

const pidsIn = (path) => (existsSync(path) ? (readFileSync(path, "utf8").match(/\d+\n/g) ?? []).map(Number) : []);

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
])("%s stops a busy job, even if it arrives again, and leaves only the old output", async (signal, status) => {
  const site = siteWith({ in: "x", "job.ts": BUSY, ...OLD_OUTPUT });
  const { child, ended } = start(site, ["run", "job.ts", "in", "out", "--overwrite", ...SPILLING]);
  await until(() => existsSync(site.path("started")));
  expect(filesIn(site.path("tmp"), /\.run$/)).not.toEqual([]);
  // Node gives up its handlers as it exits, so the echo ends once there is nothing left to tidy.
  const echo = setInterval(() => site.leftovers().length > 0 && child.kill(signal), 1);
  const result = await ended.finally(() => clearInterval(echo));
  expect([
    { status, signal: null },
    { status: null, signal },
  ]).toContainEqual({ status: result.status, signal: result.signal });
  expect([result.stderr, site.text(), site.leftovers()]).toEqual(["howdah: interrupted\n", "old\n", []]);
});

test("an interrupt stops a run that is waiting for standard input", async () => {
  const site = siteWith({});
  const { child, ended } = start(site, ["run", "wordcount", "-", "made/for/out"]);
  await until(() => filesIn(site.path("tmp"), /stream/).length > 0);
  child.kill("SIGINT");
  expect([(await ended).status, existsSync(site.path("made")), site.leftovers()]).toEqual([130, false, []]);
});

test.runIf(process.platform === "linux")("SIGTERM ends the programs that a job's own code is waiting for", async () => {
  const site = siteWith({ in: "x", "job.ts": stuckIn('execSync("sleep 600 & echo $! >pids; wait");') });
  const { child, ended } = start(site, ["run", "job.ts", "in", "out"]);
  await until(() => pidsIn(site.path("pids")).length === 1);
  child.kill("SIGTERM");
  expect([(await ended).status, site.leftovers()]).toEqual([143, []]);
  await until(() => !pidsIn(site.path("pids")).some(isAlive));
});

describe.runIf(process.platform !== "win32")("a thread that cannot be stopped", () => {
  // Opening a named pipe waits in the system until it has a writer, which this one never gets.
  const BLOCKED = stuckIn('writeFileSync("started", ""); readFileSync("pipe");');

  test.each([
    ["an interrupt", [], "SIGINT", /interrupted\n$/],
    [
      "a timeout",
      ["-Dmapreduce.task.timeout=2000", "-Dmapreduce.map.maxattempts=1"],
      "SIGKILL",
      /no progress.*be stopped/s,
    ],
  ])("does not keep the process alive after %s", async (_name, flags, signal, message) => {
    const site = siteWith({ in: "x", "job.ts": BLOCKED });
    execFileSync("mkfifo", [site.path("pipe")]);
    const { child, ended } = start(site, ["run", "job.ts", "in", "out", ...flags]);
    await until(() => existsSync(site.path("started")));
    if (signal === "SIGINT") child.kill(signal);
    expect(await ended).toEqual({ status: null, signal, stderr: expect.stringMatching(message) });
    expect([existsSync(site.path("out")), site.leftovers()]).toEqual([false, []]);
  });
});

describe("an AbortSignal", () => {
  async function expectStopped(site, job, options, when) {
    const controller = new AbortController();
    const onProgress = (progress) => when(progress) && controller.abort(new Error("enough"));
    const running = run(job, { ...site.options, ...options, onProgress, signal: controller.signal });
    await expect(running).rejects.toThrow("enough");
    expect([existsSync(site.path("out")), site.leftovers()]).toEqual([false, []]);
  }

  test("stops a busy job", async () => {
    const site = siteWith({ in: "x", "job.ts": BUSY });
    await expectStopped(site, site.job, { conf: TINY_BUFFERS }, () => existsSync(site.path("started")));
  });

  test("stops a job after its last task", async () => {
    await expectStopped(
      siteWith({ in: "x" }),
      "wordcount",
      {},
      ({ phase, tasks }) => phase === "reduce" && tasks === 1,
    );
  });

  test("is heard in the middle of a job that runs in the calling thread", async () => {
    let done = Infinity;
    await expectStopped(siteWith({ in: "x" }), "wordcount", { reducers: 50_000 }, ({ phase, tasks }) => {
      done = tasks;
      return phase === "reduce";
    });
    expect(done).toBeLessThan(50_000);
  });
});

describe("a Streaming job", () => {
  const streaming = (script, ...flags) => {
    const site = siteWith({ in: "b\na\n" });
    writeFileSync(site.path("map.sh"), `cd '${site.cwd}'\n${script}\n`);
    const args = ["streaming", ...flags, "-input", "in", "-output", "out", "-mapper", "sh map.sh", "-reducer", "cat"];
    return { site, args, ...start(site, args) };
  };
  const HANG = "echo $$ >>pids; sleep 600 & echo $! >>pids; wait";

  test.each([
    ["fails", "exit 3"],
    ["is killed", "kill -9 $$"],
    ["hangs", HANG, "-Dmapreduce.task.timeout=3000"],
  ])("retries a program that %s, and keeps nothing of it", async (_name, fault, ...flags) => {
    const script = `cat; echo reporter:counter:g,tries,1 >&2; if mkdir once 2>/dev/null; then echo junk; ${fault}; fi`;
    const { site, ended } = streaming(script, ...flags);
    expect((await ended).stderr).toMatch(/retried +1\n.*g: tries +1\n/s);
    expect([site.text(), site.leftovers()]).toEqual(["a\t\nb\t\n", []]);
    await until(() => !pidsIn(site.path("pids")).some(isAlive));
  });

  test("leaves no program behind after Ctrl-C", async () => {
    const { site, child, ended } = streaming(`trap '' INT TERM; ${HANG}`);
    await until(() => pidsIn(site.path("pids")).length === 2);
    child.kill("SIGINT");
    expect([(await ended).status, existsSync(site.path("out")), site.leftovers()]).toEqual([130, false, []]);
    await until(() => !pidsIn(site.path("pids")).some(isAlive));
  });

  test.each([
    ["reuses its tasks", () => {}, "b\t\na\t\n"],
    ["notices a changed script", (site) => writeFileSync(site.path("map.sh"), "tr ab xy"), "y\t\nx\t\n"],
  ])("that is resumed %s", async (name, change, text) => {
    const script = `read -r line || exit 0; if [ $line = a ] && mkdir once 2>/dev/null; then ${HANG}; fi; echo $line`;
    const flags = ["-Dmapreduce.job.reduces=0", "--workers", "1", "--split-size", "1", "--resume"];
    const { site, args, child, ended } = streaming(script, ...flags);
    await until(() => pidsIn(site.path("pids")).length === 2);
    child.kill("SIGKILL");
    await ended;
    change(site);
    const { stderr } = await start(site, args).ended;
    expect([/Tasks reused/.test(stderr), site.text()]).toEqual([name.startsWith("reuses"), text]);
    await until(() => site.leftovers().length === 0 && !pidsIn(site.path("pids")).some(isAlive));
  });
});
