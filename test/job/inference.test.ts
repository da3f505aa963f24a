// What the compiler makes of jobs. An @ts-expect-error that meets no error is an error itself.
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "../support/command.ts";
import { typeErrors } from "../support/tsc.ts";

const PRELUDE = `import { agg, type Context, defineJob, param, read, runInMemory, t } from "howdah";
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** is<T>()(x) compiles only if x has exactly the type T, which "any" has not. */
declare function is<T>(): <U>(value: U, ...proof: Same<T, U> extends true ? [] : [never]) => void;
`;

function errorsIn(source) {
  const options = {
    paths: { howdah: [join(ROOT, "src/index.ts")] },
    typeRoots: [join(ROOT, "node_modules/@types")],
    lib: ["es2023", "es2024.string"],
    allowImportingTsExtensions: true,
    skipLibCheck: true,
  };
  const folder = folderWith({ "package.json": '{ "type": "module" }', "job.ts": PRELUDE + source });
  return typeErrors(folder, options, [join(ROOT, "src/**/*.d.ts")]);
}

test("types flow from input to output with no annotations", () => {
  const source = `
    const visits = defineJob({
      params: { top: param.integer({ default: 3 }), tag: param.string({ optional: true }), by: param.choice(["a", "b"]) },
      key: t.struct({ user: t.text, at: t.desc(t.date) }),
      value: t.list(t.optional(t.bigint)),
      groupBy: ["user"],
      outputKey: t.text,
      outputValue: t.boolean,
      map(offset, line, ctx) {
        is<number>()(offset);
        is<string>()(line);
        is<number>()(ctx.params.top);
        is<string | undefined>()(ctx.params.tag);
        is<"a" | "b">()(ctx.params.by);
        ctx.emit({ user: line, at: new Date() }, [1n, null]);
      },
      partition: (key, value, count) => (key.user.length + value.length) % count,
      combine: (key, values, ctx) => ctx.emit(key, [...values].flat()),
      async reduce(key, values, ctx) {
        is<Date>()(key.at);
        is<Iterable<(bigint | null)[]>>()(values);
        ctx.emit(key.user, true);
      },
    });
    is<[string, boolean][]>()((await runInMemory(visits, "", { params: { by: "a" } })).output);

    const counted = defineJob({ key: t.long, value: t.text, reduce: agg.count() });
    is<[number, number][]>()((await runInMemory(counted, [[0, "a"]])).output);
    const latest = defineJob({ key: t.text, value: t.date, map() {}, reduce: agg.max() });
    is<[string, Date][]>()((await runInMemory(latest, "")).output);

    defineJob({ input: read.lineBytes(), key: t.text, value: t.null, map: (_, line) => is<number>()(line.start) });

    class Lengths {
      map(_offset: number, line: string, ctx: Context<string, number>) { ctx.emit(line, line.length); }
    }
    defineJob({ key: t.text, value: t.int, map: Lengths });

    // @ts-expect-error The check itself must be able to fail.
    is<string>()(JSON.parse(""));`;
  expect(errorsIn(source)).toEqual([]);
});

test("a job that contradicts its types does not compile", () => {
  const wrong = [
    "map: (_, line, ctx) => ctx.emit(1, line.length)",
    "map: (_, line, ctx) => ctx.emit(line, line)",
    "map: (_, line, ctx) => ctx.emit(line)",
    "map: (_, line, ctx) => ctx.emit(line, ctx.params.missing)",
    "map: class { map(_: number, line: string, ctx: Context<string, string>) { ctx.emit(line, line); } }",
    'map() {}, combine: (key, _, ctx) => ctx.emit(key, "1")',
    'map() {}, reduce: (key, _, ctx) => ctx.emit(key, "1")',
    "map() {}, outputValue: t.text, reduce: (key, _, ctx) => ctx.emit(key, 1)",
    "map() {}, partition: (key) => key",
    "map() {}, reducer: agg.sum()",
  ].map((fields) => `defineJob({ key: t.text, value: t.long, ${fields} });`);
  wrong.push(
    "defineJob({ key: t.text, value: t.text, map() {}, reduce: agg.sum() });",
    'defineJob({ key: t.struct({ a: t.int }), value: t.null, map() {}, groupBy: ["b"] });',
    "defineJob({ key: t.struct({ a: t.int, b: t.int }), value: t.null, map: (a, _, ctx) => ctx.emit({ a }, null) });",
    'runInMemory(defineJob({ key: t.long, value: t.text }), [["a", 1]]);',
  );
  expect(errorsIn(wrong.map((line) => `// @ts-expect-error\n${line}\n`).join(""))).toEqual([]);
});
