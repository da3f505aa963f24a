import { setImmediate as later } from "node:timers/promises";
import { agg, defineJob, JobError, param, runInMemory, t, UsageError, ValueError } from "howdah";
import { describe, expect, test } from "vitest";

const outputOf = async (spec, input, options) => (await runInMemory(defineJob(spec), input, options)).output;
const TEXTS = { key: t.text, value: t.long };
const LINES = { ...TEXTS, map: (_offset, line, ctx) => ctx.emit(line, 1) };
const under = (key, values) => values.map((value) => [key, value]);

describe("keys", () => {
  const counted = (key, keys) =>
    outputOf(
      { key, value: t.null, reduce: agg.count() },
      keys.map((each) => [each, null]),
    );

  test("numbers sort as numbers", async () => {
    expect((await counted(t.double, [10, 9, -2, 1.5])).map(([key]) => key)).toEqual([-2, 1.5, 9, 10]);
  });

  test("text sorts by its UTF-8 bytes", async () => {
    expect((await counted(t.text, ["a", "😀", "A", "\uff5e", "a"])).join(" ")).toBe("A,1 a,2 \uff5e,1 😀,1");
  });

  test("names of built-in properties are keys like any other", async () => {
    expect((await counted(t.text, ["constructor", "__proto__", "__proto__"])).join(" ")).toBe(
      "__proto__,2 constructor,1",
    );
  });

  test("separators inside keys reach reduce unchanged", async () => {
    const keys = ["", "a", "a\0b", "a\tb", "a\nb"];
    const seen = [];
    await outputOf(
      { ...TEXTS, reduce: (key) => seen.push(key) },
      keys.toReversed().map((key) => [key, 1]),
    );
    expect(seen).toEqual(keys);
  });

  test("emitBytes and emit meet in one group", async () => {
    const map = (_offset, line, ctx) => {
      ctx.emit(line, 1);
      ctx.emitBytes(Buffer.from(`<${line}>`), 1, 1 + Buffer.byteLength(line), 1);
    };
    expect(await outputOf({ ...TEXTS, map, reduce: agg.sum() }, "né\n", { reducers: 3 })).toEqual([["né", 2]]);
  });
});

describe("values", () => {
  const BOXES = {
    key: t.null,
    value: t.struct({ n: t.int }),
    map(_offset, _line, ctx) {
      const box = { n: 0 };
      for (box.n = 1; box.n <= 3; box.n++) ctx.emit(null, box);
    },
  };

  test.each([0, 1])("emit copies a reused object, with %i reducers", async (reducers) => {
    expect(await outputOf(BOXES, "x", { reducers })).toEqual(under(null, [{ n: 1 }, { n: 2 }, { n: 3 }]));
  });

  test("an aggregator does not keep the emitted object either", async () => {
    expect(await outputOf({ ...BOXES, reduce: agg.min() }, "x")).toEqual([[null, { n: 1 }]]);
  });

  test("values that reduce saves stay as they were", async () => {
    const saved = [];
    await outputOf({ ...BOXES, reduce: (_key, values) => saved.push(...values) }, "x");
    expect(saved).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
  });

  test("a second pass is an error", async () => {
    const reduce = (_key, values) => [...values, ...values];
    await expect(outputOf({ ...LINES, reduce }, "a")).rejects.toThrow(/only once.*copy them/);
  });

  test("reading them after their call is an error", async () => {
    let earlier = [];
    const reduce = (_key, values) => {
      Array.from(earlier);
      earlier = values;
    };
    await expect(outputOf({ ...LINES, reduce }, "a\nb")).rejects.toThrow(/only during the call/);
  });

  test.each([{ reducers: 0 }, {}, { reduce: agg.sum() }])(
    "a refused emit leaves nothing behind: %#",
    async (fields) => {
      const map = (_offset, line, ctx) => {
        expect(() => ctx.emit("refused", 0.5)).toThrow(ValueError);
        ctx.emit(line, 1);
      };
      const { output, records } = await runInMemory(defineJob({ ...TEXTS, map, ...fields }), "a");
      expect([output, records.MAP_OUTPUT_RECORDS]).toEqual([[["a", 1]], 1]);
    },
  );
});

describe("aggregators", () => {
  const MOST = Number.MAX_SAFE_INTEGER;
  const fold = async (name, type, values) =>
    (await outputOf({ key: t.text, value: type, reduce: agg[name]() }, under("k", values)))[0][1];

  test.each([
    ["sum", t.double, [1e100, 1, -1e100], 1],
    ["sum", t.double, Array(10).fill(0.1), 1],
    ["sum", t.double, [1e308, 1e308, -1e308], 1e308],
    ["sum", t.double, [Infinity, -Infinity], Number.NaN],
    ["sum", t.long, [MOST, MOST, 1, -MOST, -2], MOST - 1],
    ["sum", t.bigint, [2n ** 62n, 2n ** 62n, -1n], 2n ** 63n - 1n],
    ["min", t.optional(t.int), [null, 3, 2, null], 2],
    ["max", t.text, ["\uff5e", "😀", "z"], "😀"],
    ["count", t.text, ["a", "a"], 2],
  ])("%s, case %#", async (name, type, values, result) => expect(await fold(name, type, values)).toBe(result));

  test.each([
    [t.int, [2 ** 31 - 1, 1], /t\.long would fit/],
    [t.long, [MOST, 1], /t\.bigint would fit/],
    [t.text, ["a"], /needs numbers/],
  ])("a sum that cannot be right is an error: %#", (type, values, cause) =>
    expect(fold("sum", type, values)).rejects.toThrow(cause),
  );
});

describe("callbacks", () => {
  test("a class is made for each task, and each of its steps is awaited", async () => {
    const tracing = (method) =>
      class {
        steps = [];
        async setup() {
          this.steps.push(await later("setup"));
        }
        async [method](key, value) {
          this.steps.push(await later(method === "map" ? value : key));
        }
        async cleanup(ctx) {
          ctx.emit(await later(`${ctx.task.kind} ${ctx.task.index}: ${this.steps}`), 1);
        }
      };
    const spec = { ...TEXTS, map: tracing("map"), partition: () => later(1), reduce: tracing("reduce"), reducers: 2 };
    const keys = (await outputOf(spec, "a\nb")).map(([key]) => key);
    expect(keys).toEqual(["reduce 0: setup", "reduce 1: setup,map 0: setup,a,b"]);
  });

  test("cleanup runs after a throw, and the first failure is reported", async () => {
    let cleaned = false;
    class Failing {
      map() {
        throw new Error("first");
      }
      cleanup() {
        cleaned = true;
        throw new Error("second");
      }
    }
    await expect(outputOf({ ...TEXTS, map: Failing }, "a")).rejects.toThrow(/first/);
    expect(cleaned).toBe(true);
  });

  test("an async combiner and reducer read their values across awaits", async () => {
    const sum = async (key, values, ctx) => {
      let total = 0;
      for (const value of values) total += await later(value);
      ctx.emit(key, total);
    };
    const { output, records } = await runInMemory(defineJob({ ...LINES, combine: sum, reduce: sum }), "b\na\nb");
    expect(output.join(" ")).toBe("a,1 b,2");
    expect(records).toMatchObject({ COMBINE_INPUT_RECORDS: 3, COMBINE_OUTPUT_RECORDS: 2 });
  });

  test("a combiner cannot change the key", async () => {
    const combine = (_key, _values, ctx) => ctx.emit("other", 1);
    await expect(outputOf({ ...LINES, combine }, "a")).rejects.toThrow(/cannot change the key/);
  });

  test("a rejection in reduce names the key", async () => {
    const error = await outputOf({ ...LINES, reduce: () => Promise.reject(new Error("no")) }, "a").catch((e) => e);
    expect(error).toBeInstanceOf(JobError);
    expect(error.failure).toMatchObject({ reason: "reduce failed: Error: no", key: "'a'" });
  });
});

test("counters add up over tasks, and one that was only fetched is 0", async () => {
  const map = (_offset, line, ctx) => {
    ctx.counter("lines", line).add();
    ctx.counter("app", "zero");
    ctx.emit(line, 1);
  };
  const reduce = (_key, _values, ctx) => ctx.counter("app", "groups").add(10);
  const { counters } = await runInMemory(defineJob({ ...TEXTS, map, reduce, reducers: 3 }), "a\n__proto__\na");
  expect(JSON.stringify(counters)).toBe('{"app":{"groups":20,"zero":0},"lines":{"__proto__":1,"a":2}}');
});

describe("params", () => {
  const params = { top: param.integer({ default: 3 }), by: param.choice(["Day", "Week"]), loud: param.boolean() };
  const map = (_offset, _line, ctx) => ctx.emit(JSON.stringify([ctx.params, ctx.conf.get("my.key"), ctx.file]), 1);
  const given = (values) =>
    outputOf({ ...TEXTS, params, map }, "x", { params: values, conf: { "my.key": 1 }, file: "f" });

  test("reach the job with their defaults, beside the settings and the file", async () => {
    expect(await given({ by: "week" })).toEqual([['[{"top":3,"by":"Week","loud":false},"1","f"]', 1]]);
  });

  test.each([
    [{}, /needs --by/],
    [{ by: "Day", top: 1.5 }, /--top must be an integer/],
    [{ by: "Day", tip: 1 }, /no param "tip"/],
  ])("%j is refused", (values, cause) => expect(given(values)).rejects.toThrow(cause));
});

test.each([
  [{ value: t.long }, /"key" must be a type/],
  [{ ...TEXTS, reducer() {} }, /no field "reducer"/],
  [{ ...TEXTS, reducers: -1 }, /"reducers" must be/],
  [{ ...TEXTS, combine() {}, reduce: agg.sum() }, /its own combiner/],
  [{ ...TEXTS, groupBy: ["a"] }, /needs a t\.struct key/],
  [{ ...TEXTS, key: t.struct({ a: t.int, b: t.int }), groupBy: ["b"] }, /leading fields/],
  [{ ...TEXTS, map: class {} }, /no map method/],
])("wrong job %# is refused", async (spec, cause) => {
  const error = await outputOf(spec, "x").catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(cause);
});
