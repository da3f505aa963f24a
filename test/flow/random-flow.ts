// Makes a flow of a seed. The same calls go to Howdah's datasets and to the model's. Every record is { k, v }.
import { agg, defineFlow, defineJob, desc, param, read, t, write } from "howdah";
import { JOINS, model, Reversed } from "./model.ts";

export function randomOf(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return Math.floor(((state >>> 8) / 2 ** 24) * below);
  };
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const orNull = (fn) => (values) => (values.length > 0 ? fn(values) : null);

const REAL = {
  desc,
  sum: agg.sum(),
  extremes: agg.all({ least: agg.min(), most: agg.max() }),
  job: defineJob({ key: t.long, value: t.long, reduce: agg.sum(), map: (k, v, ctx) => ctx.emit(k, v) }),
};
const MODEL = {
  desc: (key) => new Reversed(key),
  sum: orNull(sum),
  extremes: (values) => ({ least: Math.min(...values), most: Math.max(...values) }),
  job: (pairs) =>
    model(pairs)
      .groupBy(
        ([k]) => k,
        ([, v]) => v,
      )
      .aggregate(sum).rows,
};

const KEYS = [
  ({ k }) => k,
  ({ k }) => `ké${k}`,
  ({ k }) => (k % 9 === 0 ? null : k),
  ({ k }) => [k % 5, k % 7 === 0 ? null : `${k}`],
  ({ k }) => ({ low: k % 10, high: Math.floor(k / 10) }),
  ({ k }) => [k, `${k}`, k + 0.5, k % 4 === 3][k % 4],
];

/** It depends on every digit and on their order. */
const digest = (value) => [...JSON.stringify(value)].reduce((hash, sign) => (hash * 31 + sign.charCodeAt(0)) % 9973, 7);
const tidy = (dataset) => dataset.map((record) => ({ k: digest(record) % 150, v: digest([record]) % 100 }));
const valueIn = ({ v }) => v;

/** `c` has the choices that were drawn for the operation. */
export const OPERATIONS = {
  map: (a, { n }) => a.map(({ k, v }) => ({ k: (k + v * n) % 150, v })),
  filter: (a, { n }) => a.filter(({ k, v }) => (k + v) % (n + 3) > 0),
  flatMap: (a) =>
    a.flatMap(function* ({ k, v }) {
      for (let i = 0; i < v % 3; i++) yield { k: k + i, v };
    }),
  mapAsync: (a, { n }) => a.mapAsync(({ k, v }) => ({ k: v, v: k }), { concurrency: 50 + n }),
  batch: (a, { n }) => a.batch(n + 1).flatMap((batch) => batch.values()),
  groupCount: (a, { key }) => tidy(a.groupBy(key).count()),
  groupAggregate: (a, { key, n, kit }) => tidy(a.groupBy(key, valueIn).aggregate(n % 2 ? kit.sum : kit.extremes)),
  groups: (a, { key }) => tidy(a.groupBy(key, valueIn).flatMapGroups((own, values) => [[own, ...values], own])),
  sortedGroups: (a, { key, direction }) =>
    a
      .groupBy(key)
      .sortBy(({ v }) => v % 4, direction)
      .flatMapGroups((_key, values) => values),
  ...Object.fromEntries(JOINS.map((kind) => [kind, (a, { b, key }) => tidy(a[kind](b.take(200), key, key))])),
  broadcast: (a, { b, key, n }) =>
    tidy(a[JOINS.filter((kind) => kind !== "fullJoin")[n % 4]](b.take(60), key, key, { broadcast: true })),
  selfJoin: (a, { key }) => a.semiJoin(a.filter(valueIn), key, key),
  cross: (a, { b, n }) => tidy(a.cross(b.take(1 + (n % 2)))),
  union: (a, { b }) => a.union(b),
  distinct: (a, { key, n }) => (n % 2 ? a.distinct() : a.distinct(key)),
  sortBy: (a, { key, direction }) => a.sortBy(key, direction),
  mixedSort: (a, { key, kit }) => a.sortBy((record) => [record.v % 3, kit.desc(key(record))]),
  top: (a, { key, n }) => a.top(20 + 30 * n, key),
  take: (a, { n }) => a.take(50 + 40 * n),
  sample: (a, { fraction, n }) => a.sample(fraction, n),
  count: (a, { b }) => tidy(a.cross(b.count())),
  aggregate: (a, { b, kit }) => tidy(a.cross(b.map(valueIn).aggregate(kit.sum))),
  toArray: (a) => a.toArray().flatMap((records) => records.toReversed()),
  iterate: (a, { b, key, n }) => a.iterate((own) => tidy(own.antiJoin(b.take(9), key, key)), { rounds: n % 3 }),
  until: (a) =>
    a.iterate((own) => own.map(({ k, v }) => ({ k, v: v >> 3 })), {
      rounds: 6,
      until: (next) =>
        next
          .filter(valueIn)
          .count()
          .map((left) => left === 0),
    }),
  through: (a, { kit }) => tidy(a.map(({ k, v }) => [k, v]).through(kit.job)),
};

const NAMES = Object.keys(OPERATIONS);

/** Each operation takes the one before it, and any earlier dataset if it needs two. Seeds in a row cover them all. */
function build(seed, sources, kit, fraction) {
  const random = randomOf(seed);
  const datasets = [sources[0].union(sources[1].filter(({ k }) => k % 5 === 0)), ...sources];
  let last = datasets[random(2) * 2].union(datasets[1].filter(({ k }) => k < 20));
  for (let i = 0; i < 4; i++) {
    const name = i === seed % 4 ? NAMES[seed % NAMES.length] : NAMES[random(NAMES.length)];
    const [b, key] = [datasets[random(datasets.length)], KEYS[random(KEYS.length)]];
    last = OPERATIONS[name](last, { b, key, kit, fraction, n: random(8), direction: random(2) ? "asc" : "desc" });
    if (fraction < 1) last = last.sample(fraction);
    datasets.push(last);
  }
  return last;
}

export const expectedOf = (seed, inputs) => build(seed, inputs.map(model), MODEL, 1).rows;

export default defineFlow({ params: { seed: param.integer(), percent: param.integer({ default: 100 }) } }, (flow) => {
  const sources = ["a", "b"].map((name) => flow.source(name, read.jsonl()));
  return build(flow.params.seed, sources, REAL, flow.params.percent / 100).to(write.jsonl());
});
