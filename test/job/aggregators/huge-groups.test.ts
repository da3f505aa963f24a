import { readdirSync } from "node:fs";
import { join } from "node:path";
import { run } from "howdah";
import { expect, test } from "vitest";
import { folderWith, howdah, jobFile, partsOf } from "../../support/command.ts";

const LINES = 100;
const input = Array.from({ length: LINES }, (_, i) => `${i}\n`).join("");
const TINY = { memory: "16m", splitSize: 64, conf: { "mapreduce.task.io.sort.mb": "0.25" } };

/** A mapper that runs `body` for each `n` from 0 up to `count`, in a scrambled order. */
const eachNumber = (count, body) => `map(_offset, line, ctx) {
  for (let i = Number(line); i < ${count}; i += ${LINES}) {
    const n = (i * 7919) % ${count};
    ${body};
  }
}`;

async function outcome(spec, options) {
  const folder = folderWith({ "job.ts": jobFile(spec), "in.txt": input, "tmp/.keep": "" });
  const [output, tmpDir] = [join(folder, "out"), join(folder, "tmp")];
  const { shuffle } = await run(join(folder, "job.ts"), { input: join(folder, "in.txt"), output, tmpDir, ...options });
  expect(readdirSync(tmpDir)).toEqual([".keep"]);
  return { text: Object.values(partsOf(output)).join(""), spills: shuffle.spills };
}

const summary = `value: t.double, reduce: agg.all({
  quantiles: agg.quantiles([0, 0.5, 0.99, 1]), distinct: agg.countDistinct(), top: agg.top(3), mean: agg.mean(),
})`;
const SUMMARY = "0.0,49999.5,98999.01,99999.0\t100000\t99999.0,99999.0,99998.0\t49999.5\n";

test("one huge group gives one answer, whether it comes as one state or as many", async () => {
  const spec = `key: t.null, ${summary}, ${eachNumber(200_000, "ctx.emit(null, n >> 1)")}`;
  expect(await outcome(spec, { memory: "512m", workers: 1 })).toEqual({ text: SUMMARY, spills: 1 });
  const { text, spills } = await outcome(spec, TINY);
  expect(text).toBe(SUMMARY);
  expect(spills).toBeGreaterThan(10);
});

test("under groupBy, a huge group arrives as a state for each value", async () => {
  const emit = eachNumber(200_000, 'ctx.emit({ group: "g", n }, n >> 1)');
  const spec = `key: t.struct({ group: t.text, n: t.int }), groupBy: ["group"], ${summary}, ${emit}`;
  expect((await outcome(spec, TINY)).text).toBe(`g\t0\t${SUMMARY}`);
});

test("many spools share the memory, for one key after another", async () => {
  const medians = "Object.fromEntries(Array.from({ length: 10 }, (_, i) => ['m' + i, agg.median()]))";
  const spec = `key: t.int, value: t.long, reduce: agg.all(${medians}), ${eachNumber(60_000, "ctx.emit(n % 2, n)")}`;
  expect((await outcome(spec, TINY)).text).toBe(`0${"\t29999.0".repeat(10)}\n1${"\t30000.0".repeat(10)}\n`);
});

test("a spool keeps its order, and can be read in part, again, and after more was added", async () => {
  const reduce = `agg.define({
    state: t.int, result: t.boolean, start: () => 0, add: () => 0, finish: (state) => state === 1,
    merge(_earlier, _later, scratch) {
      const [plain, sorted] = [scratch.spool(t.text), scratch.sortedSpool(t.text)];
      const added = [];
      const holds = (spool, values) => spool.size === values.length && [...spool].join() === values.join();
      return Number([10, 60_000, 5].every((count) => {
        for (let i = 0; i < count; i++) {
          const value = "v" + ((i * 7919) % 50_000);
          plain.add(value);
          sorted.add(value);
          added.push(value);
        }
        const [least] = sorted;
        return least === "v0" && holds(plain, added) && holds(sorted, added.toSorted());
      }));
    },
  })`;
  const spec = `key: t.struct({ group: t.int, n: t.int }), groupBy: ["group"], value: t.null, reduce: ${reduce},
    ${eachNumber(2, "ctx.emit({ group: 0, n }, null)")}`;
  expect((await outcome(spec, TINY)).text).toBe("0\t0\ttrue\n");
});

test("a group larger than the heap is counted", () => {
  const emit = eachNumber(150_000, "ctx.emit(null, String(n).padEnd(400, '-'))");
  const job = jobFile(`key: t.null, value: t.text, reduce: agg.countDistinct(), ${emit}`);
  const folder = folderWith({ "job.ts": job, "in.txt": input });
  const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=32" };
  const result = howdah(folder, ["run", "job.ts", "in.txt", "-", "--memory", "16m", "--quiet"], { env });
  expect(result).toEqual({ status: 0, stdout: "150000\n", stderr: "" });
});
