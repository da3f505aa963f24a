// A small job is run once for each of its file-system operations, and each time the next one fails.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { JobError, run, UsageError } from "howdah";
import { describe, expect, test } from "vitest";
import { TINY_BUFFERS } from "../support/jobs.ts";
import { expectOnlyKept } from "../support/kept.ts";
import { countWords, OLD_OUTPUT, siteWith, sortedLines } from "../support/sites.ts";
import { systemError, watching } from "./disk.ts";

const TEXT = Array.from({ length: 48 }, (_, i) => `word${(i * 7) % 31}\n`).join("");
const ANSWER = countWords(TEXT);
const SETTINGS = { reducers: 2, splitSize: Math.ceil(TEXT.length / 2), conf: TINY_BUFFERS, memory: "8m" };

/** A kill at one of these leaves the same disk as a kill at the next operation. */
const READS = /^(read|names|readFile|close|stat|find|findLink|realPath|access)$/;

/** The fault for the operation at `position`, which is also its seed. */
function faultAt(position) {
  const random = Math.imul(position + 1, 0x9e3779b1) >>> 8;
  return Object.assign(systemError(["EIO", "ENOSPC", "EACCES", "EROFS"][random % 4]), { share: (random % 7) / 7 });
}

function sweep(overwrite) {
  const site = siteWith({ in: TEXT });
  const attempt = (hook, more) =>
    watching(site.cwd, hook, () =>
      run("wordcount", { ...site.options, ...SETTINGS, overwrite, ...more }).catch((error) => error),
    );
  const reset = () => {
    rmSync(site.path("out"), { recursive: true, force: true });
    if (!overwrite) return;
    mkdirSync(site.path("out"));
    for (const [name, text] of Object.entries(OLD_OUTPUT)) writeFileSync(site.path(name), text);
  };
  /** What a reader of the output would find. */
  const state = () => {
    if (!existsSync(site.path("out"))) return "absent";
    const names = readdirSync(site.path("out")).sort().join(" ");
    if (names === "_SUCCESS part-r-00000" && site.text() === "old\n") return "old";
    const whole = names === ".howdah _SUCCESS part-r-00000 part-r-00001";
    return whole && sortedLines(site.text()).join() === ANSWER.join() ? "right" : `wrong: ${names}`;
  };
  return { site, attempt, reset, state, before: overwrite ? "old" : "absent" };
}

/** Makes the operation at `position` fail, and if it `kills`, all later ones. `hit` says which that was. */
function failing(position, kills) {
  let count = 0;
  const hook = (operation, path) => {
    if (hook.hit) return kills ? systemError("EIO") : undefined;
    if ((kills && READS.test(operation)) || count++ < position) return undefined;
    hook.hit = `${operation} ${path}, at ${position}`;
    return faultAt(position);
  };
  return hook;
}

const healthy = () => {};

test("the job has several map tasks, spills in each, and merges in passes", async () => {
  const { mapTasks, shuffle } = await sweep(false).attempt(healthy);
  expect(mapTasks).toBe(2);
  expect(shuffle.spills).toBeGreaterThan(2);
  expect(shuffle.intermediateMerges).toBeGreaterThan(0);
});

describe.each([false, true])("with overwrite %s", (overwrite) => {
  test("a failure of any one operation gives the right output, or its cause and no change", async () => {
    const { site, attempt, reset, state, before } = sweep(overwrite);
    let failures = 0;
    for (let position = 0; ; position++) {
      reset();
      const hook = failing(position, false);
      const result = await attempt(hook);
      if (!hook.hit) break;
      if (result instanceof Error) {
        failures++;
        expect(result instanceof JobError || result instanceof UsageError, `${hook.hit}: ${result.stack}`).toBe(true);
        expect(result.message, hook.hit).toContain(faultAt(position).reason);
        expect(state(), hook.hit).toBe(before);
        const kept = expectOnlyKept(site, result.message);
        if (/space/.test(result.message)) expect(kept, hook.hit).toEqual([]);
        if (kept.length === 0) continue;
        const resumed = await attempt(healthy, { resume: true });
        expect([state(), site.leftovers(), resumed.reusedTasks > 0], hook.hit).toEqual(["right", [], true]);
      } else {
        expect([state(), result.records.MAP_INPUT_RECORDS], hook.hit).toEqual(["right", 48]);
        // It was the tidying that failed, which is then the next run's job.
        if (site.leftovers().length > 0) await attempt(healthy, { overwrite: true });
        expect(site.leftovers(), hook.hit).toEqual([]);
      }
    }
    expect(failures).toBeGreaterThan(100);
  });

  test("a kill at any operation loses nothing, and resume gives the right output", async () => {
    const { site, attempt, reset, state, before } = sweep(overwrite);
    const reused = new Set();
    for (let position = 0; ; position++) {
      reset();
      const hook = failing(position, true);
      await attempt(hook);
      if (!hook.hit) break;
      // Between the two renames the old output is in the work folder. Even a run that is refused puts it back.
      if (overwrite && state() === "absent") await attempt(healthy, { overwrite: false });
      const found = state();
      expect([before, "right"], hook.hit).toContain(found);

      const result = await attempt(healthy, { resume: true });
      if (found === "right" && !overwrite) expect(result.message, hook.hit).toMatch(/already exists/);
      else expect(result.records?.MAP_INPUT_RECORDS ?? result, hook.hit).toBe(48);
      expect([state(), site.leftovers()], hook.hit).toEqual(["right", []]);
      reused.add(result.reusedTasks);
    }
    expect([...reused]).toEqual(expect.arrayContaining([0, 1, 2, 3, 4]));
  });
});

test("a second kill, while a resumed run takes over, loses nothing either", async () => {
  const { site, attempt, reset, state } = sweep(true);
  for (let position = 0; position < 25; position++) {
    reset();
    let killed = false;
    await attempt((operation) => {
      killed ||= operation === "sync";
      return killed ? systemError("EIO") : undefined;
    });
    await attempt(failing(position, true), { resume: true });
    expect(state()).toBe("old");
    const { reusedTasks } = await attempt(healthy, { resume: true });
    expect([state(), site.leftovers(), reusedTasks >= 2]).toEqual(["right", [], true]);
  }
});

test("every file and folder is synced before the output appears, and its parent afterwards", async () => {
  const { site, attempt } = sweep(false);
  const events = [];
  await attempt((operation, path, second) => void events.push({ operation, path, second }));
  const commit = events.findIndex(({ operation, second }) => operation === "move" && second === site.path("out"));
  const synced = (some) => some.filter(({ operation }) => operation === "sync").map(({ path }) => path);
  const early = synced(events.slice(0, commit)).map((path) => relative(events[commit].path, path));
  expect(early.sort()).toEqual(["", ...readdirSync(site.path("out"), { recursive: true })].sort());
  expect(synced(events.slice(commit))).toEqual([dirname(site.path("out"))]);
});
