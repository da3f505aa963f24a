import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runBuiltIn } from "../patterns/support.ts";
import { folderWith, howdah } from "../support/command.ts";
import { jobAt } from "../support/jobs.ts";
import { piped } from "./commands.ts";

const DEEP = `${"d".repeat(60)}/${"é".repeat(30)}/deep.txt`;
const TREE = {
  "a.txt": "a",
  [DEEP]: "deep",
  "z.gz": piped("gzip", "z"),
  "_b.txt": "no",
  "sub/.git/c": "no",
  _SUCCESS: "",
};
const made = (command, files = TREE) => piped(command, "", folderWith(files));

const listing = () =>
  jobAt(`input: read.wholeFile(), key: t.text, value: t.text, map: (name, text, ctx) => ctx.emit(name, text)`);
async function membersOf(name, bytes, options) {
  const { text, hiddenFiles } = await runBuiltIn(listing(), { [name]: bytes }, {}, options);
  return {
    hiddenFiles,
    lines: text
      .split("\n")
      .filter(Boolean)
      .map((line) => line.slice(line.indexOf(`/${name}/`) + 1)),
  };
}

test.each([
  ["x.tar", "tar -cf - ."],
  ["x.TGZ", "tar --format=pax -czf - ."],
  ["x.tar.bz2", "tar --format=ustar -cf - . | bzip2"],
  ["x.tar.xz", "tar -cf - . | xz -0"],
  ["x.tzst", "tar -cf - . | zstd"],
  ["x.zip", "zip -qry .x.zip . && cat .x.zip"],
  ["x64.zip", "zip -qry0 -fz .x.zip . && cat .x.zip"],
])("reads the members of %s, but no links", async (name, command) => {
  expect(await membersOf(name, made(`ln -s a.txt link && ${command}`))).toEqual({
    hiddenFiles: 2,
    lines: [`${name}/a.txt\ta`, `${name}/${DEEP}\tdeep`, `${name}/z.gz\tz`],
  });
});

test("reads nested and joined archives, and the last version of a member", async () => {
  const command = "zip -q in.zip a.txt && tar -cf - in.zip a.txt && printf new > a.txt && tar -cf - a.txt";
  expect((await membersOf("x.tar", made(command))).lines).toEqual(["x.tar/a.txt\tnew", "x.tar/in.zip/a.txt\ta"]);
});

test("a member's suffix picks its format, and a message names it", async () => {
  const files = { "a.csv": "n\n1\n", "b.json": '[{"n":2}]', "c.jsonl": '{"n":4}\n{\n' };
  const run = (names) => runBuiltIn("aggregate", { "x.tgz": made(`tar -czf - ${names}`, files) }, { agg: "sum:n" });
  expect((await run("a.csv b.json")).text).toBe("3\n");
  await expect(run(".")).rejects.toThrow("x.tgz/c.jsonl, line 2");
});

test("a member's name is only a label", async () => {
  const outside = folderWith({});
  const names = [join(outside, "absolute"), `${"../".repeat(20)}${outside.slice(1)}/relative`];
  const zip = `import sys, zipfile
with zipfile.ZipFile("x.zip", "w") as z: [z.writestr(name, "a") for name in sys.argv[1:]]`;
  const archives = {
    "x.tar": made(names.map((name) => `tar -Pcf - --transform 's,.*,${name},' a.txt`).join(";")),
    "x.zip": made(`python3 -c '${zip}' ${names.join(" ")} && cat x.zip`),
  };
  expect((await runBuiltIn("wordcount", archives)).text).toBe("a\t4\n");
  expect(readdirSync(outside)).toEqual([]);
});

const flipped = (bytes, at) =>
  Buffer.from(bytes).fill(bytes.at(at) ^ 1, at < 0 ? bytes.length + at : at, (at < 0 ? bytes.length + at : at) + 1);
const tar = () => made("tar -cf - a.txt z.gz");
const zip = () => made("zip -qX0 x.zip a.txt && cat x.zip");

test.each([
  ["x.tar", () => tar().subarray(0, 513), /truncated/],
  ["x.tar", () => tar().subarray(0, 1024), /truncated/],
  ["x.tar", () => flipped(tar(), 1030), /no header starts at byte 1024/],
  ["x.tgz", () => flipped(piped("gzip", tar()), -6), /gzip data is corrupt/],
  ["x.tar", () => made("truncate -s 1M s && tar -Scf - s"), /sparse/],
  ["x.tar", () => made("truncate -s 9G s && tar -cf - s | head -c 2048"), /limit of 256 MiB/],
  ["x.zip", () => zip().subarray(0, -5), /zip data is corrupt/],
  ["x.zip", () => flipped(zip(), 35), /wrong checksum/],
  ["x.zip", () => made("zip -q -P secret x.zip a.txt && cat x.zip"), /encrypted/],
  [
    "x.tar",
    () => made("cp a.txt x.tar; for i in $(seq 9); do tar -b1 -cf y x.tar; mv y x.tar; done; cat x.tar"),
    /nested/,
  ],
])("%s is refused (%#)", async (name, bytes, reason) => {
  const error = await membersOf(name, bytes(), { skipBad: 9 }).catch((thrown) => thrown);
  expect(error.message).toMatch(/^cannot read the archive .*\/x\./);
  expect(error.message).toMatch(reason);
});

test.each(["zip -q x.zip a b", "tar -czf x.tgz a b"])("the limit on size can be set for %s", (command) => {
  const folder = folderWith({ a: "a\n".repeat(50_000), b: "a\n".repeat(50_000) });
  piped(command, "", folder);
  const run = (size) =>
    howdah(folder, ["run", "wordcount", "-D", `howdah.archive.maxBytes=${size}`, command.split(" ")[2], "-"]);
  expect(run("150k").stderr).toContain("more than the limit of 150 KiB");
  expect(run("300k").stdout).toBe("a\t100000\n");
});

test("--overwrite spares an archive in the output, and --resume is refused", () => {
  const folder = folderWith({ "x.tar": tar() });
  expect(howdah(folder, ["run", "sort", "x.tar", "out", "--resume"]).stderr).toContain("--resume cannot be used");
  expect(howdah(folder, ["run", "sort", "x.tar", "out"]).status).toBe(0);
  piped("mv x.tar out/part-r-00001.tar", "", folder);
  expect(howdah(folder, ["run", "sort", "out/part-r-00001.tar", "out", "--overwrite"]).stderr).toContain(
    "would remove",
  );
  expect(existsSync(join(folder, "out/part-r-00001.tar"))).toBe(true);
});

test("an archive without files is an empty input", async () => {
  expect((await runBuiltIn("sort", { "x.tar": made("tar -cf - _b.txt"), "y.zip": "" })).text).toBe("");
});

test("Streaming and read.wholeFile as bytes get the archive itself", async () => {
  const folder = folderWith({ "x.tar": tar() });
  howdah(folder, ["streaming", "-input", "x.tar", "-output", "out", "-mapper", "grep -ac ustar", "-reducer", "NONE"]);
  expect(`${piped("cat out/part-*", "", folder)}`).toMatch(/^[12]\t\n$/);
  const sizes = jobAt(`input: read.wholeFile({ as: "bytes" }), key: t.int, value: t.null,
    map: (_, bytes, ctx) => ctx.emit(bytes.length, null)`);
  expect((await runBuiltIn(sizes, { "x.zip": zip() })).text).toBe(`${zip().length}\n`);
});
