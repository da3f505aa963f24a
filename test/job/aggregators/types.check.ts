// Compiled by types.test.ts, and never run.
import { agg, defineJob, type Job, t } from "howdah";

type Same<A, B> = (<X>() => X extends A ? 1 : 2) extends <X>() => X extends B ? 1 : 2 ? true : false;
declare function resultOf<V>(job: Job<never, never, unknown, V>): {
  is<Expected>(...mismatch: Same<V, Expected> extends true ? [] : [actual: V]): void;
};

const key = t.text;
const maybe = t.optional(t.double);
const sale = t.struct({ item: t.text, price: maybe, units: t.int, at: t.date });
type Sale = { item: string; price: number | null; units: number; at: Date };

resultOf(defineJob({ key, value: t.bigint, reduce: agg.sum() })).is<bigint>();
resultOf(defineJob({ key, value: maybe, reduce: agg.sum() })).is<number | null>();
resultOf(defineJob({ key, value: t.bigint, reduce: agg.mean() })).is<number>();
resultOf(defineJob({ key, value: maybe, reduce: agg.mean() })).is<number | null>();
resultOf(defineJob({ key, value: t.date, reduce: agg.median() })).is<Date>();
resultOf(defineJob({ key, value: t.int, reduce: agg.quantiles([0.5]) })).is<number[]>();
resultOf(defineJob({ key, value: maybe, reduce: agg.quantiles([0.5]) })).is<number[] | null>();
resultOf(defineJob({ key, value: t.int, reduce: agg.stddev() })).is<number | null>();
resultOf(defineJob({ key, value: t.int, reduce: agg.variance("population") })).is<number>();
resultOf(defineJob({ key, value: maybe, reduce: agg.variance("population") })).is<number | null>();
resultOf(defineJob({ key, value: maybe, reduce: agg.top(3) })).is<number[]>();
resultOf(defineJob({ key, value: sale, reduce: agg.bottom(3, { by: "price" }) })).is<Sale[]>();
resultOf(defineJob({ key, value: maybe, reduce: agg.countDistinct() })).is<number>();
resultOf(defineJob({ key, value: sale, reduce: agg.field("at", agg.max()) })).is<Date>();
resultOf(defineJob({ key, value: t.optional(sale), reduce: agg.field("at", agg.max()) })).is<Date | null>();

const span = agg.all({ first: agg.min(), last: agg.max(), count: agg.count() });
resultOf(defineJob({ key, value: t.date, reduce: span })).is<{ first: Date; last: Date; count: number }>();

const report = defineJob({
  key,
  value: sale,
  map: (_offset, item, ctx) => ctx.emit(item, { item, price: null, units: 1, at: new Date() }),
  reduce: agg.all({
    price: agg.field("price", agg.all({ mean: agg.mean(), best: agg.top(2) })),
    units: agg.field("units", agg.sum()),
    largest: agg.top(1, { by: "units" }),
    items: agg.field("item", agg.approxDistinct()),
  }),
});
resultOf(report).is<{
  price: { mean: number | null; best: number[] };
  units: number;
  largest: Sale[];
  items: number;
}>();

const longest = agg.define({
  state: t.int,
  result: t.int,
  start: (word: string) => word.length,
  add: (most, word) => Math.max(most, word.length),
  merge: (a, b) => Math.max(a, b),
  finish: (most) => most,
});
resultOf(defineJob({ key, value: t.text, reduce: longest })).is<number>();
resultOf(defineJob({ key, value: t.optional(t.text), reduce: longest })).is<number | null>();

// @ts-expect-error: the check itself can fail
resultOf(defineJob({ key, value: maybe, reduce: agg.mean() })).is<number>();
// @ts-expect-error: text has no mean
defineJob({ key, value: t.text, reduce: agg.mean() });
// @ts-expect-error: one part does not take dates
defineJob({ key, value: t.date, reduce: agg.all({ first: agg.min(), total: agg.sum() }) });
// @ts-expect-error: no such field
defineJob({ key, value: sale, reduce: agg.field("cost", agg.count()) });
// @ts-expect-error: the field is text
defineJob({ key, value: sale, reduce: agg.all({ total: agg.field("item", agg.sum()) }) });
// @ts-expect-error: no such field
defineJob({ key, value: sale, reduce: agg.top(3, { by: "cost" }) });
// @ts-expect-error: the fold takes text
defineJob({ key, value: t.int, reduce: longest });
