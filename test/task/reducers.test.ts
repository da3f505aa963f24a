import { readFileSync } from "node:fs";
import { join } from "node:path";
import { defineJob, runInMemory, t, write } from "howdah";
import { describe, expect, test } from "vitest";
import { jobAt, runOnText } from "../support/jobs.ts";
import { resultFiles } from "../support/results.ts";

const LINES = { key: t.text, value: t.int, map: (_offset, line, ctx) => ctx.emit(line, 1) };

describe("parallelReduce", () => {
  const keys = Array.from({ length: 3000 }, (_, i) => `${(i * 7919) % 3000}`.padStart(1000, "0"));

  test.each([
    [true, 2],
    [false, 1],
  ])("%s makes %i reduce tasks, with the same files", async (parallelReduce, tasks) => {
    const job = jobAt(`key: t.text, value: t.null, parallelReduce: ${parallelReduce},
      map: (_offset, line, ctx) => ctx.emit(line, null),
      reduce(key, _values, ctx) { (+key % 2 ? ctx.output("odd") : ctx).emit("" + +key, null); }`);
    const { output } = await runOnText(job, keys.join("\n"), { workers: 2 });
    const everyOther = (first) => Array.from({ length: 1500 }, (_, i) => `${first + 2 * i}\n`).join("");
    expect(resultFiles(output)).toEqual({ "part-r-00000": everyOther(0), "odd-r-00000": everyOther(1) });
    const { steps } = JSON.parse(readFileSync(join(output, ".howdah/run.json"), "utf8"));
    expect(steps[0].tasks.filter(({ kind }) => kind === "reduce")).toHaveLength(tasks);
  });

  test("refuses a named output whose header would be repeated", async () => {
    const reduce = (_key, _values, ctx) => ctx.output("rows", { key: t.text, value: t.int, output: write.csv() });
    await expect(runInMemory(defineJob({ ...LINES, parallelReduce: true, reduce }), "a")).rejects.toThrow(
      "remove parallelReduce",
    );
  });
});

describe("a spool", () => {
  test("holds copies, in the order added or sorted, for any number of passes", async () => {
    const reduce = (key, _values, ctx) => {
      const type = t.struct({ n: t.int });
      const [plain, sorted] = [ctx.spool(type), ctx.sortedSpool(type)];
      const box = { n: 0 };
      for (box.n of [2, 3, 1]) for (const spool of [plain, sorted]) spool.add(box);
      for (const { n } of [...plain, ...sorted, ...plain, { n: plain.size }]) ctx.emit(key, n);
    };
    const { output } = await runInMemory(defineJob({ ...LINES, reduce }), "a");
    expect(output.map(([, n]) => n)).toEqual([2, 3, 1, 1, 2, 3, 2, 3, 1, 3]);
  });

  test("can be larger than the run's memory", async () => {
    const job =
      jobAt(`key: t.int, value: t.null, map: (n, _line, ctx) => ctx.emit(n, null), reduce(_key, _values, ctx) {
      const spool = ctx.spool(t.text);
      for (let i = 3000; i > 0; i--) spool.add(("" + i).padStart(4000));
      for (const text of [...spool, ...spool]) ctx.emit(+text, null);
    }`);
    const { text } = await runOnText(job, "a", { memory: "8m", workers: 1 });
    expect(text).toBe(Array.from({ length: 6000 }, (_, i) => `${3000 - (i % 3000)}\n`).join(""));
  });

  test("cannot be kept for the next key", async () => {
    let kept = null;
    const reduce = (_key, _values, ctx) => {
      kept ??= ctx.spool(t.int);
      kept.add(1);
    };
    await expect(runInMemory(defineJob({ ...LINES, reduce }), "a\nb")).rejects.toThrow(/spool/);
  });
});

describe("an emit after its task has ended", () => {
  test("is refused, to a named output too", async () => {
    const emitters = [];
    const keep = (_key, _value, ctx) => emitters.push(ctx, ctx.output("late"));
    await runInMemory(
      defineJob({ ...LINES, map: (key, line, ctx) => ctx.emit(line, keep(key, line, ctx)), reduce: keep }),
      "a",
    );
    expect(emitters).toHaveLength(4);
    for (const { emit, emitBytes } of emitters) {
      expect(() => emit("a", 1)).toThrow("after its task had ended");
      expect(() => emitBytes(Buffer.from("a"), 0, 1, 1)).toThrow("after its task had ended");
    }
  });

  test("fails the run that it would have changed", async () => {
    // Map's promise is not returned. It goes on when reduce lets it.
    const job = jobAt(
      `key: t.text, value: t.int,
      map(_offset, line, ctx) { ctx.emit(line, 1); new Promise((resolve) => { goOn = resolve; }).then(() => ctx.emit(line, 2)); },
      async reduce() { if (!goOn) throw new Error("another thread"); goOn(); await new Promise(setImmediate); }`,
      "let goOn;",
    );
    await expect(runOnText(job, "a", { workers: 1 })).rejects.toThrow("after its task had ended");
  });
});
