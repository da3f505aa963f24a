import { agg, defineFlow, read, t, write } from "howdah";

export default defineFlow(({ source }) => {
  const users = source("users", read.csv({ fields: { user: t.long, country: t.text } }));
  const orders = source("orders", read.jsonl({ fields: { user: t.long, score: t.double } }));
  return orders
    .filter((order) => order.score > 0)
    .join(
      users,
      (order) => order.user,
      (user) => user.user,
    )
    .groupBy(
      ([, user]) => user.country,
      ([order]) => order.score,
    )
    .aggregate(agg.all({ orders: agg.count(), revenue: agg.sum() }))
    .map(([country, totals]) => ({ country, ...totals }))
    .sortBy((row) => row.revenue, "desc")
    .to(write.csv());
});
