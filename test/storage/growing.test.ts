// Inputs that change after they have been listed.
import { appendFileSync, existsSync, renameSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { run } from "howdah";
import { describe, expect, test } from "vitest";
import { jobFile } from "../support/command.ts";
import { countWords, siteWith } from "../support/sites.ts";
import { watching } from "./disk.ts";

const LINES = Array.from({ length: 40 }, (_, i) => `line${(i * 7) % 40}\n`);
const LOG = LINES.join("");
const SPLIT_SIZES = [7, 50, LOG.length, 10_000];

/** Runs a job on `contents`. The file changes as the journal is begun, which is after the listing and before any read. */
async function runChanging(contents, change, job, options = {}, name = "in") {
  const site = siteWith({ [name]: contents, "job.ts": job });
  const input = site.path(name);
  utimesSync(input, 1000, 1000);
  let changed = false;
  const hook = (operation, path) => {
    if (changed || operation !== "open" || !path.endsWith("journal")) return;
    changed = true;
    change(input);
  };
  const running = () => run(job.includes(" ") ? site.job : job, { ...site.options, input, ...options });
  const error = await watching(site.cwd, hook, running).then(
    () => undefined,
    (thrown) => thrown,
  );
  expect([changed, existsSync(site.path("out"))]).toEqual([true, !error]);
  return error?.message ?? site.text();
}

const appending = (text) => (path) => appendFileSync(path, text);
const STOPS = /^\S+ changed while the job was running/;

describe.each(SPLIT_SIZES)("in splits of %i bytes", (splitSize) => {
  test.each([
    ["a whole line", LOG, "later\n"],
    ["half a line", `${LOG}half-of-a-long`, "-line\nlater\n"],
    ["the CR of a CRLF", `${LOG.replaceAll("\n", "\r\n")}half\r`, "\nlater\r\n"],
  ])("a log that was listed up to %s is read to its last whole line", async (_name, listed, more) => {
    expect(await runChanging(listed, appending(more), "wordcount", { splitSize })).toBe(countWords(LOG).join(""));
  });

  test("so is a log that is sorted, and so sampled", async () => {
    const text = await runChanging(`${LOG}ha`, appending("lf\n"), "sort", { splitSize, reducers: 3 });
    expect(text).toBe(LINES.toSorted().join(""));
  });

  test.each([
    ["CSV", "csv", `id,note\n${LINES.map((line) => `${line.trim()},"a\nb"\n`).join("")}half,"no`, 'te"\n'],
    ["JSON Lines", "jsonl", `${LINES.map((line) => `{"id":"${line.trim()}"}\n`).join("")}{"id":"ha`, 'lf"}\n'],
  ])("so is %s", async (_name, format, listed, more) => {
    const job = jobFile(
      `input: read.${format}(), key: t.text, value: t.null, map: (_, { id }, ctx) => ctx.emit(id, null)`,
    );
    expect(await runChanging(listed, appending(more), job, { splitSize })).toBe(LINES.toSorted().join(""));
  });

  test("a CSV row that is cut inside its quotes is not taken for whole", async () => {
    const job = jobFile(
      "input: read.csv(), key: t.text, value: t.null, map: (_, { note }, ctx) => ctx.emit(note, null)",
    );
    expect(await runChanging('id,note\n1,a\n2,"b\nc', appending('"\n'), job, { splitSize })).toMatch(/quote/);
  });

  test.each([
    ["truncated", (path) => truncateSync(path, 20)],
    ["truncated, and written past its old size", (path) => writeFileSync(path, "other\n".repeat(99))],
    ["rewritten at the same size", (path) => writeFileSync(path, LOG.toUpperCase())],
    [
      "rotated, even to a longer copy",
      (path) => {
        renameSync(path, `${path}.1`);
        writeFileSync(path, `${LOG}later\n`);
      },
    ],
  ])("a log that is %s stops the job", async (_name, change) => {
    expect(await runChanging(LOG, change, "wordcount", { splitSize, skipBad: 99 })).toMatch(STOPS);
  });
});

test.each(["", "half"])("a log that was listed as %j has no lines", async (listed) => {
  expect(await runChanging(listed, appending("\nlater\n"), "wordcount")).toBe("");
});

test("a log that grows while it is read is read to its listed size", async () => {
  const spec =
    'key: t.text, value: t.null, reducers: 0, map(_, line, ctx) { appendFileSync(ctx.file, "later\\n"); ctx.emit(line, null); }';
  const job = jobFile(spec, 'import { appendFileSync } from "node:fs";');
  const log = LOG.repeat(600);
  expect(await runChanging(log, () => {}, job, { splitSize: 100_000, workers: 2 })).toBe(log);
});

test.each([
  ["whose lines end with CR", "a\nb\rc\rd", "\r", {}, "in"],
  ["with a delimiter of its own", "a|b\nc|d|", "e|", { conf: { "textinputformat.record.delimiter": "|" } }, "in"],
  ["that is compressed", gzipSync(LOG), gzipSync("later\n"), {}, "in.gz"],
])("a file %s stops the job if it grows", async (_name, listed, more, options, name) => {
  expect(await runChanging(listed, appending(more), "wordcount", options, name)).toMatch(STOPS);
});
