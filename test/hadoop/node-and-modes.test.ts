// What Node can do inside a container's limit on virtual memory, and who may read an output on HDFS.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, jobFile, partsOf } from "../support/command.ts";
import { countWords, OLD_OUTPUT } from "../support/sites.ts";
import { hadoopFs, newHdfsPath } from "./support/cluster.ts";
import { PATIENT, runJob } from "./support/runs.ts";

const YARN = ["--runner", "yarn"];

test("a task reads a file from zstd --long", PATIENT, async () => {
  const words = Array.from({ length: 3000 }, (_, i) => `w${Math.imul(i, 0x9e3779b1) >>> 0}\n`).join("");
  // The second copy of the words is a match that reaches 40 MiB back.
  const input = words + `${" ".repeat(1023)}\n`.repeat(40 * 1024) + words;
  const cwd = folderWith({ "in.zst": execFileSync("zstd", ["--long", "--no-check"], { input }) });
  await runJob(cwd, ["wordcount", "in.zst", "out", ...YARN]);
  expect(partsOf(join(cwd, "out"))).toEqual({ "part-r-00000": countWords(words + words).join("") });
});

test("a task can fetch from a server that it starts", PATIENT, async () => {
  const spec = `key: t.text, value: t.null, reducers: 0, async map(_offset, line, ctx) {
    const server = createServer((request, response) => response.end("got " + request.url)).listen(0, "127.0.0.1");
    await once(server, "listening");
    ctx.emit(await (await fetch("http://127.0.0.1:" + server.address().port + "/" + line)).text(), null);
    server.close().closeAllConnections();
  }`;
  const imports = 'import { once } from "node:events"; import { createServer } from "node:http";';
  const cwd = folderWith({ in: "a\nb\n", "job.ts": jobFile(spec, imports) });
  await runJob(cwd, ["job.ts", "in", "out", ...YARN]);
  expect(partsOf(join(cwd, "out"))).toEqual({ "part-m-00000": "got /a\ngot /b\n" });
});

test("records at the size limit pass a task that also reads zstd --long and fetches", PATIENT, async () => {
  const spec = `key: t.text, value: t.null, async map(_offset, line, ctx) {
    const server = createServer((_request, response) => response.end()).listen(0, "127.0.0.1");
    await once(server, "listening");
    await (await fetch("http://127.0.0.1:" + server.address().port)).text();
    server.close().closeAllConnections();
    ctx.emit(line, null);
  }`;
  const imports = 'import { once } from "node:events"; import { createServer } from "node:http";';
  const size = 64 * 2 ** 20;
  const lines = (letters) => Buffer.concat([...letters].map((c) => Buffer.alloc(size, c).fill("\n", size - 1)));
  const packed = (letters) => execFileSync("zstd", ["--long"], { input: lines(letters) });
  const cwd = folderWith({ "in/1.zst": packed("ead"), "in/2.zst": packed("cb"), "job.ts": jobFile(spec, imports) });
  const { retries } = await runJob(cwd, ["job.ts", "in", "out", ...YARN]);
  expect(retries).toBe(0);
  expect(readFileSync(join(cwd, "out/part-r-00000")).equals(lines("abcde"))).toBe(true);
});

test("a container of 1536 MB reads zstd --long, and sends runs of many blocks", PATIENT, async () => {
  const words = Array.from({ length: 400_000 }, (_, i) => `w${Math.imul(i, 0x9e3779b1) >>> 13}\n`).join("");
  const cwd = folderWith({ "in.zst": execFileSync("zstd", ["--long"], { input: words }) });
  const settings = ["map.memory.mb=1536", "reduce.memory.mb=1536", "task.io.sort.mb=1"];
  const flags = settings.flatMap((setting) => ["-D", `mapreduce.${setting}`]);
  const { retries } = await runJob(cwd, ["wordcount", "in.zst", "out", ...flags, ...YARN]);
  expect(retries).toBe(0);
  expect(partsOf(join(cwd, "out"))).toEqual({ "part-r-00000": countWords(words).join("") });
});

test.each([
  { runner: "yarn", change: "go-rwx", folder: "drwx------", file: "-rw-------" },
  { runner: "local", change: "o-rwx", folder: "drwxr-x---", file: "-rw-r-----" },
])("--overwrite on $runner keeps chmod $change, and the group", PATIENT, async ({ runner, change, folder, file }) => {
  const cwd = folderWith({ in: Buffer.from("a\n\xe9\n", "latin1"), ...OLD_OUTPUT });
  const base = newHdfsPath();
  const out = `${base}/out`;
  hadoopFs(["-put", cwd, base]);
  hadoopFs(["-chmod", "-R", change, out]);
  hadoopFs(["-chgrp", "-R", "analysts", out]);
  await runJob(cwd, ["wordcount", `${base}/in`, out, "--overwrite", "--skip-bad", "1", "--runner", runner]);
  const rows = hadoopFs(["-ls", "-R", base])
    .split("\n")
    .map((line) => line.split(/\s+/))
    .filter((row) => row.at(-1).startsWith(out));
  expect(Object.fromEntries(rows.map((row) => [row.at(-1).slice(out.length), row[0]]))).toEqual({
    "": folder,
    "/.howdah": folder,
    "/.howdah/run.json": file,
    "/.howdah/skipped.jsonl": "-rw-------",
    "/_SUCCESS": file,
    "/part-r-00000": file,
  });
  // A group that may read nothing need not be kept.
  if (change === "o-rwx") expect(new Set(rows.map((row) => row[3]))).toEqual(new Set(["analysts"]));
});
