// howdah run examples/top-products.ts orders=examples/data/shop/orders.jsonl users=examples/data/shop/users.csv products=examples/data/shop/products.csv - --top 1
import { agg, defineFlow, param, read, t, write } from "howdah";

const top = param.integer({ default: 3, description: "How many products to list for each country" });

export default defineFlow({ params: { top } }, ({ source, params }) => {
  const orders = source("orders", read.jsonl({ fields: { user: t.text, product: t.text, count: t.int } }));
  const users = source("users", read.csv({ fields: { id: t.text, country: t.text } }));
  const products = source("products", read.csv({ fields: { id: t.text, cents: t.long } }));
  return orders
    .join(products, "product", "id", { broadcast: true })
    .join(users, ([order]) => order.user, "id")
    .groupBy(
      ([[order], user]) => [user.country, order.product],
      ([[order, product]]) => order.count * product.cents,
    )
    .aggregate(agg.sum())
    .map(([[country, product], cents]) => ({ country, product, cents }))
    .groupBy("country")
    .aggregate(agg.top(params.top, { by: "cents" }))
    .flatMap(([, best]) => best)
    .to(write.csv());
});
