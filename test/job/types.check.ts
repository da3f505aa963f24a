// Compiled by types.test.ts, and never run.
import { agg, defineJob, join, param, pipeline, read, resultsOf, runInMemory, t, withParams } from "howdah";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** is<T>()(x) compiles only if x has exactly the type T, which "any" has not. */
declare function is<T>(): <U>(value: U, ...proof: Same<T, U> extends true ? [] : [never]) => void;

const count = defineJob({
  params: { least: param.integer({ default: 1 }) },
  key: t.text,
  value: t.date,
  map: (_offset, line, ctx) => ctx.emit(line, new Date()),
  reduce: agg.count(),
});

const invert = defineJob({
  input: resultsOf(count),
  params: { label: param.string() },
  key: t.long,
  value: t.text,
  map(word, times, ctx) {
    is<string>()(word);
    is<number>()(times);
    ctx.emit(times, word);
  },
});

const flags = defineJob({
  input: resultsOf(invert),
  key: t.boolean,
  value: t.null,
  map: (times, _word, ctx) => ctx.emit(times > 1, null),
});

const chain = pipeline(count, invert, flags);
is<[boolean, null][]>()((await runInMemory(chain, "", { params: { least: 2, label: "x" } })).output);
is<[boolean, null][]>()((await runInMemory(pipeline(pipeline(count, invert), flags), [[0, "a"]])).output);
// @ts-expect-error: the second step takes numbers and text
pipeline(count, flags);
// @ts-expect-error: the third step does not fit the second
pipeline(count, invert, invert);
// @ts-expect-error: a nested pipeline is checked as a step
pipeline(count, pipeline(flags));
// @ts-expect-error: a step that reads lines does not fit
pipeline(count, count);
// @ts-expect-error: there must be a step
pipeline();
// @ts-expect-error: the params of every step keep their types
await runInMemory(chain, "", { params: { label: 1 } });
// @ts-expect-error: the input is the first step's
await runInMemory(chain, [["a", 1]]);

const top = withParams({ params: { n: param.integer() } }, ({ n }) => {
  is<number>()(n);
  return defineJob({ input: resultsOf(invert), key: t.long, value: t.text, reduce: agg.top(n) });
});
is<[number, string[]][]>()((await runInMemory(pipeline(count, invert, top), "", { params: { n: 3 } })).output);
// @ts-expect-error: a job made by withParams is checked as a step
pipeline(count, top);
// @ts-expect-error: no such param
withParams({ params: { n: param.integer() } }, ({ m }) => m ?? count);

defineJob({
  params: { least: param.integer() },
  key: t.text,
  value: t.int,
  inputs: {
    lines: {
      map(offset, line, ctx) {
        is<number>()(offset);
        is<string>()(line);
        is<number>()(ctx.params.least);
        // @ts-expect-error: every input emits the job's types
        ctx.emit(line, line);
      },
    },
    orders: {
      input: read.jsonl<{ user: string }>(),
      map(_offset, order, ctx) {
        is<{ user: string }>()(order);
        ctx.emit(order.user, 1);
      },
    },
  },
  outputValue: t.boolean,
  reduce(user, _values, ctx) {
    ctx.output("same").emit(user, true);
    ctx.output("own", { key: t.date, value: t.null }).emit(new Date(), null);
    // @ts-expect-error: without types of its own, it takes what the task emits
    ctx.output("same").emit(user, 1);
    // @ts-expect-error: its own types hold
    ctx.output("own", { key: t.date, value: t.null }).emit(user, null);
    is<Date[]>()([...ctx.spool(t.date)]);
  },
});

// Pipelines that are graphs.
const both = join({
  key: t.text,
  left: { input: resultsOf(count), value: t.long },
  right: {
    input: resultsOf(invert),
    value: t.boolean,
    map(times, word, ctx) {
      is<number>()(times);
      is<string>()(word);
      ctx.emit(word, times > 1);
    },
  },
});
type Both = [string, { left: number; right: boolean }][];
is<Both>()((await runInMemory(pipeline(count, invert, both), "")).output);

const withFiles = join({
  kind: "anti",
  key: t.text,
  params: { stop: param.string() },
  left: { input: resultsOf(count), value: t.long },
  right: { name: "stops", value: t.null, map: (_offset, line, ctx) => ctx.emit(line, null) },
});
const graph = pipeline(count, withFiles, invert);
is<[number, string][]>()((await runInMemory(graph, { input: "", stops: "" }, { params: { stop: "a" } })).output);
// @ts-expect-error: the params of a join keep their types
await runInMemory(graph, { input: "", stops: "" }, { params: { stop: 1 } });

// A step may pass over its neighbour if a later one gathers the results.
const again = defineJob({ input: resultsOf(count), key: t.text, value: t.long });
is<Both>()((await runInMemory(pipeline(count, invert, again, both), "")).output);
// @ts-expect-error: nothing would read the second step
pipeline(count, invert, again);
// @ts-expect-error: no step so far puts out numbers and text
pipeline(count, flags, both);
// @ts-expect-error: the step after a join takes what the join puts out
pipeline(count, invert, both, flags);
join({
  key: t.text,
  // @ts-expect-error: a side's map emits that side's type
  left: { input: resultsOf(count), value: t.text, map: (word, times, ctx) => ctx.emit(word, times) },
  // @ts-expect-error: a side's name is text
  right: { name: 1, input: resultsOf(count), value: t.long },
});
