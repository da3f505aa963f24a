import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { withFakeClient } from "../executors/yarn/fake-client.ts";
import { COMMAND, folderWith, howdah, jobFile, partsOf } from "../support/command.ts";

const fs = (folder, line, options) => howdah(folder, ["fs", ...line.split(" ")], options);
const modeOf = (...path) => statSync(join(...path)).mode & 0o777;
const textOf = (...path) => readFileSync(join(...path), "utf8");

/** Hadoop's file commands, with hdfs:/// in the working folder. Like Hadoop's, they take no notice of "--". */
const FILE_SHELL = `
  const [command, ...words] = args.slice(3).filter((word) => word !== "--");
  const paths = words.filter((word) => word[0] !== "-");
  const local = (path) => path.replace(/^hdfs:\\/\\/\\/|^file:\\/\\//, "");
  const isFolder = (path) => fs.statSync(local(path)).isDirectory();
  const children = (path) => fs.readdirSync(local(path)).sort().map((name) => path + "/" + name);
  const contents = (files) => Buffer.concat(files.map((path) => fs.readFileSync(local(path))));
  function show(path) {
    const { mode, size } = fs.statSync(local(path));
    const bits = [..."rwxrwxrwx"].map((letter, i) => (mode & (256 >> i) ? letter : "-")).join("");
    console.log((isFolder(path) ? "d" : "-") + bits, 1, "me us", size, "2026-01-02 03:04", path);
  }
  for (const path of command === "-ls" ? paths : []) {
    if (!fs.existsSync(local(path))) {
      console.error("ls: \`" + path + "': No such file or directory");
      process.exitCode = 1;
    } else (isFolder(path) && !words.includes("-d") ? children(path) : [path]).forEach(show);
  }
  if (command === "-cat") process.stdout.write(contents(paths));
  if (command === "-chmod") fs.chmodSync(local(paths[1]), paths[0]);
  if (command === "-getmerge") fs.writeFileSync(local(paths[1]), contents(children(paths[0]).filter((path) => !isFolder(path))));
  if (command === "-put" || command === "-get") {
    const target = local(paths[1]) + (isFolder(paths[1]) ? "/" + paths[0].split("/").at(-1) : "");
    fs.rmSync(target);
    const mode = /umask-mode<.*?077/s.test(settings.text) ? 0o600 : 0o644;
    fs.writeFileSync(target, contents([paths[0]]), { mode });
    fs.writeFileSync("draft-mode", mode.toString(8));
  }`;

describe("-getmerge of CSV parts", () => {
  const HEADER = '"the ""\nword",n\n';
  const jobWriting = (format) =>
    jobFile(`key: t.text, value: t.int, map: (_, line, ctx) => ctx.emit(line, 1), output: ${format}`);
  const FILES = { in: "a\nb\nd\n", "job.ts": jobWriting(`write.csv({ columns: ['the "\\nword', "n"] })`) };
  // By Hadoop's hash the words go to the reducers 0, 1 and 3 of four.
  const MERGED = `${HEADER}a,1\nb,1\nd,1\n`;

  function runJob(folder, output, ...flags) {
    expect(howdah(folder, ["run", "job.ts", "in", output, "--reducers", "4", ...flags]).status).toBe(0);
  }

  test("writes the header once, for a folder or a glob", () => {
    const folder = folderWith(FILES);
    runJob(folder, "out");
    fs(folder, "-getmerge out all");
    fs(folder, "-getmerge out/part-*[123] some");
    fs(folder, "-getmerge -nl -skip-empty-file out/part-* spaced");
    expect(["all", "some", "spaced"].map((name) => textOf(folder, name))).toEqual([
      MERGED,
      `${HEADER}b,1\nd,1\n`,
      `${HEADER}a,1\n\nb,1\n\nd,1\n\n`,
    ]);
  });

  test.each(["gzip", "deflate", "snappy"])("keeps %s parts compressed", (codec) => {
    const folder = folderWith(FILES);
    runJob(folder, "out", "--compress", codec);
    const name = `all.${codec.replace("gzip", "gz")}`;
    expect(fs(folder, `-getmerge out ${name}`).status).toBe(0);
    const text = codec === "gzip" ? gunzipSync(readFileSync(join(folder, name))) : fs(folder, `-text ${name}`).stdout;
    expect(`${text}`).toBe(MERGED);
  });

  test("keeps the header of another job, and every line of other formats", () => {
    const folder = folderWith({ ...FILES, "text/part-0": "x\n", "text/part-1": "x\n", "text/.howdah/run.json": "{}" });
    runJob(folder, "out");
    writeFileSync(join(folder, "job.ts"), jobWriting("write.csv()"));
    runJob(folder, "other");
    fs(folder, "-getmerge out out other text all");
    expect(textOf(folder, "all")).toBe(`${MERGED}a,1\nb,1\nd,1\nkey,value\na,1\nb,1\nd,1\nx\nx\n`);
  });

  test("does the same from a cluster, and leaves other outputs to Hadoop", () => {
    const client = withFakeClient(FILE_SHELL, FILES);
    runJob(client.cwd, "out");
    expect(client.howdah("fs", "-getmerge", "hdfs:///out", "all")).toMatchObject({ status: 0, stderr: "" });
    expect(textOf(client.cwd, "all")).toBe(MERGED);
    writeFileSync(join(client.cwd, "out/.howdah/run.json"), "{}");
    client.howdah("fs", "-getmerge", "hdfs:///out", "whole");
    expect(textOf(client.cwd, "whole")).toBe(Object.values(partsOf(join(client.cwd, "out"))).join(""));
  });
});

describe("a file that is replaced", () => {
  test.each(["-put -f a d/a", "-get -f a d", "-put -f - d/a", "-getmerge -f a d/a", "-put -f new/d ."])(
    "is no more readable after %s",
    (line) => {
      const folder = folderWith({ a: "new", "new/d/a": "new", "d/a": "old" });
      chmodSync(join(folder, "d/a"), 0o600);
      expect(fs(folder, line, { input: "new" }).status).toBe(0);
      expect([textOf(folder, "d/a"), modeOf(folder, "d/a")]).toEqual(["new", 0o600]);
      expect(readdirSync(join(folder, "d"))).toEqual(["a"]);
    },
  );

  test("has a private draft", async () => {
    const folder = folderWith({ a: "old" });
    chmodSync(join(folder, "a"), 0o600);
    const child = spawn(process.execPath, [COMMAND, "fs", "-put", "-f", "-", "a"], { cwd: folder });
    onTestFinished(() => child.kill());
    const drafts = () => readdirSync(folder).filter((name) => name !== "a");
    await expect.poll(drafts, { timeout: 60_000 }).toHaveLength(1);
    expect(modeOf(folder, drafts()[0]) & 0o077).toBe(0);
    child.stdin.end();
    await once(child, "close");
  });

  test.each(["-put -f a hdfs:///d/a", "-put -f a hdfs:///d", "-get -f hdfs:///a d"])("keeps its mode in %s", (line) => {
    const client = withFakeClient(FILE_SHELL, { a: "new", "d/a": "old" });
    chmodSync(join(client.cwd, "d/a"), 0o640);
    expect(client.howdah("fs", ...line.split(" "))).toMatchObject({ status: 0, stderr: "" });
    expect([textOf(client.cwd, "d/a"), modeOf(client.cwd, "d/a")]).toEqual(["new", 0o640]);
    expect(textOf(client.cwd, "draft-mode")).toBe("600");
  });

  test("by -getmerge from a cluster needs -f, which Hadoop's does not take, and keeps its mode", () => {
    const client = withFakeClient(FILE_SHELL, { "out/part-0": "new", all: "old" });
    chmodSync(join(client.cwd, "all"), 0o600);
    const refused = client.howdah("fs", "-getmerge", "hdfs:///out", "all");
    expect(refused).toMatchObject({ status: 1, stderr: "getmerge: `all': File exists\n" });
    expect(client.calls()).toEqual([]);
    expect(client.howdah("fs", "-getmerge", "-f", "-nl", "hdfs:///out", "all").status).toBe(0);
    expect(client.calls().at(-1).args.slice(3, -1)).toEqual(["-getmerge", "-nl", "--", "hdfs:///out"]);
    expect([textOf(client.cwd, "all"), modeOf(client.cwd, "all")]).toEqual(["new", 0o600]);
  });
});

test("a path after -- is no flag, here or to Hadoop", () => {
  const client = withFakeClient("", { "--help": "" });
  client.howdah("fs", "-fs", "viewfs://t/", "-rm", "--", "-r", "dir");
  expect(client.calls()[0].args.slice(3)).toEqual(["-rm", "--", "./-r", "dir"]);
  expect(client.howdah("fs", "-rm", "--", "--help").stdout).toBe("Deleted --help\n");
});
