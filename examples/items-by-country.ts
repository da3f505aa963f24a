// howdah run examples/items-by-country.ts users=examples/data/shop/users.csv orders=examples/data/shop/orders.jsonl -
import { agg, defineFlow, read, t, write } from "howdah";

export default defineFlow(({ source }) => {
  const users = source("users", read.csv({ fields: { id: t.text, country: t.text } }));
  const orders = source("orders", read.jsonl({ fields: { user: t.text, count: t.int } }));
  return orders
    .join(users, "user", "id")
    .groupBy(
      ([, user]) => user.country,
      ([order]) => order.count,
    )
    .aggregate(agg.all({ orders: agg.count(), items: agg.sum() }))
    .map(([country, totals]) => ({ country, ...totals }))
    .sortBy("items", "desc")
    .to(write.csv());
});
