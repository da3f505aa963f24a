// howdah run examples/sales-by-country.ts orders=examples/data/shop/orders.jsonl users=examples/data/shop/users.csv products=examples/data/shop/products.csv -
import { agg, defineJob, join, pipeline, read, resultsOf, t } from "howdah";

const withCountry = join({
  key: t.text,
  left: {
    name: "orders",
    input: read.jsonl<{ user: string; product: string; count: number }>(),
    value: t.struct({ product: t.text, count: t.int }),
    map: (_offset, { user, product, count }, ctx) => ctx.emit(user, { product, count }),
  },
  right: {
    name: "users",
    input: read.csv(),
    value: t.text,
    map: (_offset, { id, country }, ctx) => ctx.emit(id!, country!),
  },
  outputKey: t.text,
  outputValue: t.struct({ country: t.text, count: t.int }),
  joined: (_user, { product, count }, country, ctx) => ctx.emit(product, { country, count }),
});

const withPrice = join({
  key: t.text,
  left: { input: resultsOf(withCountry), value: t.struct({ country: t.text, count: t.int }) },
  right: {
    name: "products",
    input: read.csv(),
    value: t.long,
    map: (_offset, { id, cents }, ctx) => ctx.emit(id!, Number(cents)),
  },
  outputKey: t.text,
  outputValue: t.long,
  joined: (_product, { country, count }, cents, ctx) => ctx.emit(country, count * cents),
});

const total = defineJob({
  description: "Add up the sales in each country, in cents",
  input: resultsOf(withPrice),
  key: t.text,
  value: t.long,
  reduce: agg.sum(),
});

export default pipeline(withCountry, withPrice, total);
