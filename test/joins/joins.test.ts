import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { gzipSync } from "node:zlib";
import { defineJob, join, read, run, runInMemory, sideTable, t } from "howdah";
import { describe, expect, test } from "vitest";
import { DIVISIONS, randomFrom, runBuiltIn, textOf } from "../patterns/support.ts";
import { folderWith, ROOT } from "../support/command.ts";
import { runOn, TINY_BUFFERS } from "../support/jobs.ts";

const random = randomFrom(11);
const rowsOf = (count, least, tag) => Array.from({ length: count }, (_, i) => [`k${least + random(60)}`, `${tag}${i}`]);
const [lefts, rights] = [rowsOf(200, 10, "l"), rowsOf(150, 30, "r")];
const tabbed = (rows) => textOf(rows.map((row) => row.join("\t")));

/** Nested loops, then a stable sort by key. */
function expectedRows(kind) {
  const rows = lefts.flatMap(([key, left]) => {
    const matches = rights.filter(([other]) => other === key);
    if (matches.length === 0) return kind === "inner" ? [] : [[key, left, null]];
    return kind === "anti" ? [] : matches.map(([, right]) => [key, left, right]);
  });
  const alone = rights.filter(([key]) => kind === "full" && !lefts.some(([other]) => other === key));
  return [...rows, ...alone.map(([key, right]) => [key, null, right])].sort(([a], [b]) => a.localeCompare(b));
}

describe.each(["inner", "left", "full", "anti"])("%s", (kind) => {
  test.each([1, 3])("join() with %i reducers", async (reducers) => {
    const job = join({ kind, key: t.text, left: { value: t.text }, right: { value: t.text }, totalOrder: true });
    const { output } = await runInMemory(job, { left: lefts, right: rights }, { reducers });
    expect(output).toEqual(
      expectedRows(kind).map(([key, left, right]) => [key, kind === "anti" ? left : { left, right }]),
    );
  });

  test.each(DIVISIONS)("the built-in job, divided as %j", async (division) => {
    const files = { a: tabbed(lefts), b: tabbed(rights.map((row) => row.toReversed())) };
    const { text } = await runBuiltIn("join", files, { kind, rightField: 2 }, division);
    expect(text).toBe(tabbed(expectedRows(kind).map((row) => (row[2] === null ? row.slice(0, 2) : row))));
  });
});

test.each([false, true])("grouped sees each key first, and its changes reach no pair; async: %s", async (waits) => {
  const side = { value: t.list(t.int) };
  const look = (key, lefts, rights, ctx) => {
    ctx.emit(key, `${[...lefts].map((list) => list.pop())} with ${[...rights]}`);
  };
  const job = join({
    key: t.text,
    left: side,
    right: side,
    outputValue: t.text,
    grouped: waits ? (...args) => new Promise(setImmediate).then(() => look(...args)) : look,
    joined: (key, left, right, ctx) => ctx.emit(key, `${left}+${right}`),
  });
  const { output } = await runInMemory(job, {
    left: [
      ["a", [1]],
      ["a", [2]],
      ["b", [3]],
    ],
    right: [
      ["a", [4]],
      ["c", [5]],
    ],
  });
  expect(output.map((pair) => pair.join(": "))).toEqual([
    "a: 1,2 with 4",
    "a: 1+4",
    "a: 2+4",
    "b: 3 with ",
    "c:  with 5",
  ]);
});

test("a side's mapper has all of ctx, with the file and the split that it is reading", async () => {
  const folder = folderWith({
    a: "k\n",
    b: "k\nk\n",
    c: "k\n",
    "job.ts": `import { basename } from "node:path";
      import { join, t } from "howdah";
      const side = { value: t.text, map(_offset, line, ctx) {
        ctx.output("seen").emit(line, ctx.task.kind);
        ctx.emit(line, basename(ctx.file) + ctx.split.length);
      } };
      export default join({ key: t.text, left: side, right: side });`,
  });
  const [job, a, b, c] = ["job.ts", "a", "b", "c"].map((name) => joinPath(folder, name));
  const output = joinPath(folder, "out");
  await run(job, { input: { left: [a, b], right: c }, output });
  const textIn = (name) => readFileSync(joinPath(output, name), "utf8");
  expect(textIn("part-r-00000")).toBe(textOf(["k\ta2\tc2", "k\tb4\tc2", "k\tb4\tc2"]));
  const seen = readdirSync(output).filter((name) => name.startsWith("seen-m-"));
  expect(seen.map(textIn).join("")).toBe("k\tmap\n".repeat(4));
});

test("the built-in job on CSV: quotes, CRLF, empty keys and columns in line", async () => {
  const files = { "a.csv": '\ufeff"x,1",a,b\r\n,c,d\r\n\r\n"y",e\r\n', "b.csv": 'y,1\n"x,1",2\n,3\nz,4\n' };
  expect((await runBuiltIn("join", files, { noHeader: true })).text).toBe('"x,1",a,b,2\ny,e,1\n');
  const full = await runBuiltIn("join", files, { kind: "full", noHeader: true });
  expect(full.text).toBe(',c,d\n,,,3\n"x,1",a,b,2\ny,e,,1\nz,,,4\n');
  await expect(runBuiltIn("join", files, { kind: "full", noHeader: true, leftWidth: 2 })).rejects.toThrow(
    "--left-width 3",
  );
});

test("the built-in job does not take a line with another separator for one key", async () => {
  const files = { a: "1;x\n", b: "1;y\n" };
  await expect(runBuiltIn("join", files)).rejects.toThrow("--separator");
  expect((await runBuiltIn("join", files, { separator: ";" })).text).toBe("1;x;y\n");
});

test("join's types follow its kind", () => {
  const { status, stdout } = spawnSync("npx", ["tsc", "-p", "test/patterns"], { cwd: ROOT, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

test("a key that is hot on either side or both goes through the disk, in order", async () => {
  const hot = (key, count) => Array.from({ length: count }, (_, i) => `${key}\t${`${i}`.padStart(2000, "0")}`);
  const folder = folderWith({
    a: textOf([...hot("both", 70), ...hot("left", 300), ...hot("right", 1)]),
    b: textOf([...hot("both", 80), ...hot("left", 1), ...hot("right", 300)]),
    "job.ts": `import { join, read, t } from "howdah";
      const side = { input: read.keyValue(), value: t.text };
      export default join({ key: t.text, left: side, right: side, outputValue: t.text,
        joined: (key, left, right, ctx) => ctx.emit(key, +left + " " + +right) });`,
  });
  const [job, left, right] = ["job.ts", "a", "b"].map((name) => joinPath(folder, name));
  const { text } = await runOn(job, { left, right }, { conf: TINY_BUFFERS });
  const product = (key, n, m) => Array.from({ length: n * m }, (_, i) => `${key}\t${Math.floor(i / m)} ${i % m}`);
  expect(text).toBe(textOf([...product("both", 70, 80), ...product("left", 300, 1), ...product("right", 1, 300)]));
});

test("mapper classes, null values and an async callback that changes what it is given", async () => {
  class Ids {
    map(_offset, line, ctx) {
      ctx.emit(Number(line), null);
    }
    cleanup(ctx) {
      ctx.emit(1, null);
    }
  }
  const job = join({
    key: t.int,
    left: { value: t.list(t.text), map: (_offset, line, { emit }) => emit(Number(line), [line]) },
    right: { value: t.null, map: Ids },
    outputValue: t.text,
    async joined(key, left, _right, ctx) {
      await null;
      ctx.emit(key, left.pop());
    },
  });
  const { output } = await runInMemory(job, { left: "1\n2\n3\n", right: "1\n3\n" });
  expect(output.join(" ")).toBe("1,1 1,1 3,3");
});

test("mistakes in a join are named", async () => {
  const sides = { key: t.text, left: { value: t.text }, right: { value: t.text } };
  expect(() => join({ ...sides, kind: "outer" })).toThrow("inner, left, full, anti");
  expect(() => join({ ...sides, right: {} })).toThrow('"right" must be');
  expect(() => join({ ...sides, reduce() {} })).toThrow('no field "reduce"');
  await expect(runInMemory(join(sides), { left: [["a", undefined]], right: [] })).rejects.toThrow(
    "does not fit t.text",
  );
});

describe("sideTable", () => {
  function lookUp(name, contents, input, entry) {
    const load = sideTable("side", { input, entry });
    class Mapper {
      async setup(ctx) {
        this.table = await load(ctx);
      }
      map(_offset, id, ctx) {
        for (const value of this.table.get(id) ?? []) ctx.emit(id, value);
      }
    }
    const job = defineJob({
      key: t.text,
      value: t.text,
      reducers: 0,
      inputs: { a: { map: Mapper }, b: { map: Mapper } },
    });
    const files = [`${joinPath(folderWith({ [name]: contents }), name)}#side`];
    return runInMemory(job, { a: "2\n9\n", b: "1\n" }, { files });
  }

  test("is read once for all tasks, and keeps a key's values in order", async () => {
    let reads = 0;
    const { output } = await lookUp(
      "u.csv.gz",
      gzipSync("id;name\n1;Ann\n2;Bo\n1;Al\n"),
      read.csv(),
      (_offset, row) => {
        reads++;
        return [row.id, row.name];
      },
    );
    expect(output.join(" ")).toBe("2,Bo 1,Ann 1,Al");
    expect(reads).toBe(3);
  });

  test("names the line of a bad record or key", async () => {
    const entry = (_offset, row) => [row.id, ""];
    await expect(lookUp("u", '{"id":1}\n{\n', read.jsonl(), entry)).rejects.toThrow(/not JSON.*u, line 2/s);
    await expect(lookUp("u", "{}\n", read.jsonl(), entry)).rejects.toThrow(/not undefined.*line 1/s);
  });

  test("refuses what is over its limits", async () => {
    const entry = () => ["", ""];
    await expect(lookUp("u", "\n".repeat(1_000_001), read.lines(), entry)).rejects.toThrow("1000000 records");
    const packed = gzipSync(Buffer.alloc(65 * 2 ** 20, `${"x".repeat(9999)}\n`), { level: 1 });
    await expect(lookUp("u.gz", packed, read.lineBytes(), entry)).rejects.toThrow("64 MiB once decompressed");
  });
});
