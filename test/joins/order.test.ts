// A join relies on getting each key's right values first, and the built-in one looks at left values where they lie.
import { spawnSync } from "node:child_process";
import { join, runInMemory, t } from "howdah";
import { expect, test } from "vitest";
import { randomFrom, runBuiltIn, textOf } from "../patterns/support.ts";
import { COMMAND, folderWith } from "../support/command.ts";
import { TINY_BUFFERS } from "../support/jobs.ts";

/** Rows of three cells with the key in the middle. Keys repeat on both sides, and k20 very often on the right. */
function tablesOf(seed, count, fillerOf = (random) => "é".repeat(random(40))) {
  const random = randomFrom(seed * 7919);
  const rowsOf = (tag, keyOf) =>
    Array.from({ length: count }, (_, i) => [`${tag}${i}`, keyOf(), random(5) ? fillerOf(random, i) : '"a,""b"""']);
  const keys = count / 2;
  return [rowsOf("l", () => `k${random(keys)}`), rowsOf("r", () => `k${20 + (random(8) && random(keys))}`)];
}

const filesOf = ([lefts, rights]) => ({
  "a.csv": textOf(["a,k,b", ...lefts.map(String)]),
  "b.csv": textOf(["c,k,d", ...rights.map(String)]),
});

const keyOf = (line) => line.slice(0, line.indexOf(","));
const byKey = (lines) => lines.toSorted((a, b) => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)));

function nestedLoops(kind, [lefts, rights]) {
  const rows = lefts.flatMap(([a, key, b]) => {
    const matches = rights.filter((row) => row[1] === key).map(([c, , d]) => [key, a, b, c, d]);
    if (kind === "anti") return matches.length > 0 ? [] : [[key, a, b]];
    return matches.length > 0 || kind === "inner" ? matches : [[key, a, b, "", ""]];
  });
  const alone = rights.filter(([, key]) => kind === "full" && !lefts.some((row) => row[1] === key));
  return byKey([...rows, ...alone.map(([c, key, d]) => [key, "", "", c, d])].map(String));
}

async function expectJoined(kind, tables, options, files = filesOf(tables)) {
  const result = await runBuiltIn("join", files, { kind, field: "k" }, { workers: 2, ...options });
  const lines = byKey(result.text.split("\n").filter((line) => /^k\d/.test(line)));
  const expected = nestedLoops(kind, tables);
  expect(lines.length).toBe(expected.length);
  expect(lines.findIndex((line, i) => line !== expected[i])).toBe(-1);
  return result;
}

test.each(["inner", "left", "full", "anti"])("merge tasks keep the order of a key's values: %s", async (kind) => {
  const { shuffle } = await expectJoined(kind, tablesOf(kind.length, 600), { reducers: 40, splitSize: 700 });
  expect(shuffle.intermediateMerges).toBeGreaterThan(0);
});

test("so do merge tasks that take several passes", async () => {
  await expectJoined("full", tablesOf(1, 600), { reducers: 40, splitSize: 2000, conf: TINY_BUFFERS });
});

test("rows of megabytes, for which the heap must grow, stay whole", async () => {
  const fillerOf = (random, i) => `${i}é`.repeat(i % 16 === 3 ? 300_000 + random(600_000) : random(3000));
  await expectJoined("full", tablesOf(2, 80, fillerOf), { conf: TINY_BUFFERS });
});

test("--skip-bad holds a row's pair back, and the next row does not write over it", async () => {
  const tables = tablesOf(3, 600);
  const files = filesOf(tables);
  files["a.csv"] = files["a.csv"].replace(/^l\d*7,/gm, "too,many,cells,by,far\n$&");
  await expectJoined("full", tables, { skipBad: 60, splitSize: 5000 }, files);
});

test("stages shows each left value whole, and in the order that reduce gets", () => {
  const cwd = folderWith({ a: "k\tl1\nk\tl2\nk\tlonger\n", b: "k\tr1\nk\tr2\n" });
  const valuesAt = (stage) => {
    const args = [COMMAND, "stages", stage, "join", "left=a", "right=b"];
    return spawnSync(process.execPath, args, { cwd, encoding: "utf8" }).stdout.match(/[lr]\d|longer/g);
  };
  expect(valuesAt("map")).toEqual(["l1", "l2", "longer", "r1", "r2"]);
  expect(valuesAt("shuffle")).toEqual(["r1", "r2", "l1", "l2", "longer"]);
});

test("left values that grouped has kept unread are refused later, since some have gone by", async () => {
  const side = { value: t.int };
  const input = { left: [1, 2, 3].map((value) => ["a", value]), right: [["a", 4]] };
  const jobOf = (look) => {
    let kept = [];
    return join({
      key: t.text,
      left: side,
      right: side,
      outputValue: t.text,
      grouped(_key, lefts) {
        kept = lefts;
        look(lefts);
      },
      joined: (key, left, _right, ctx) => ctx.emit(key, `${left} of ${[...kept]}`),
    });
  };
  const { output } = await runInMemory(jobOf(Array.from), input);
  expect(output.map(([, text]) => text)).toEqual(["1 of 1,2,3", "2 of 1,2,3", "3 of 1,2,3"]);
  await expect(runInMemory(jobOf(Boolean), input)).rejects.toThrow("[...lefts]");
});
