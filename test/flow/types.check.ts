// Compiled by types.test.ts, and never run. A comment before each mistake has words that its error must hold.
import {
  agg,
  type Dataset,
  type Decimal,
  defineFlow,
  defineJob,
  desc,
  param,
  read,
  records,
  results,
  t,
  write,
} from "howdah";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** is<T>()(x) compiles only if x has exactly the type T, which "any" has not. */
declare function is<T>(): <U>(value: U, ...proof: Same<T, U> extends true ? [] : [never]) => void;
declare function recordOf<T, P>(dataset: Dataset<T, P>): T;

const total = defineJob({
  key: t.text,
  value: t.long,
  reduce: agg.sum(),
  map: (_offset, line, ctx) => ctx.emit(line, 1),
});

const revenue = defineFlow({ params: { least: param.integer() } }, ({ source, params }) => {
  const users = source("users", read.csv({ fields: { id: t.long, country: t.text } }));
  const orders = source(
    "orders",
    read.jsonl({ fields: { user: t.long, total: t.double, tax: t.optional(t.decimal) } }),
  );
  const [lines, totals] = [source(), orders.map((order) => order.total)];
  const ids = users.map((user) => user.id);
  const byCountry = users.groupBy(
    (user) => user.country,
    (user) => user.id,
  );

  is<number>()(params.least);
  is<string>()(recordOf(lines));
  is<Date>()(recordOf(source<Date>("dates")));
  is<[string, number]>()(recordOf(lines.map((line, ctx) => [line, ctx.params.least])));
  is<[string, number]>()(recordOf(lines.flatMap((line) => line.split(" ").map((word) => [word, 1]))));
  is<[string, number]>()(recordOf(lines.mapAsync(async (line) => [line, 1])));
  is<Decimal>()(recordOf(orders.map((order) => order.tax).filter((tax) => tax !== null)));
  is<string[]>()(recordOf(lines.batch(2)));
  is<[string, number]>()(recordOf(byCountry.count()));
  is<[string, number]>()(recordOf(byCountry.aggregate(agg.max())));
  is<[string, number[]]>()(recordOf(byCountry.aggregate(agg.top(3))));
  is<[string, number]>()(recordOf(byCountry.sortBy((id) => id).flatMapGroups((key, [first]) => [[key, first!]])));
  is<[[number, string], number]>()(recordOf(lines.groupBy((line) => [line.length, line]).count()));
  is<[string, number]>()(
    recordOf(
      lines.join(
        ids,
        (line) => line.length,
        (id) => BigInt(id),
      ),
    ),
  );
  is<[string, number | null]>()(
    recordOf(
      lines.leftJoin(
        ids,
        (line) => [line, 1],
        (id) => ["a", id],
      ),
    ),
  );
  is<[string | null, number | null]>()(
    recordOf(
      lines.fullJoin(
        ids,
        (line) => ({ line }),
        (id) => ({ line: `${id}` }),
      ),
    ),
  );
  is<string>()(recordOf(lines.antiJoin(ids, Number, (id) => id)));
  is<string | number>()(recordOf(lines.union(ids)));
  is<string>()(
    recordOf(
      lines
        .sortBy((line) => [line.length, desc(line)])
        .distinct()
        .take(1),
    ),
  );
  is<[string, number | null]>()(recordOf(lines.cross(totals.aggregate(agg.sum()))));
  is<{ n: number; mean: number | null }>()(recordOf(totals.aggregate(agg.all({ n: agg.count(), mean: agg.mean() }))));
  is<number[]>()(recordOf(totals.toArray()));
  is<[string, number]>()(recordOf(lines.map((line) => [0, line]).through(total)));
  const pairs = byCountry.count();
  is<[string, number]>()(
    recordOf(
      pairs.iterate((own) => own.map(([key, n]) => [key, n / 2]), {
        rounds: 9,
        until: (next) => next.count().map((n) => n > 0),
      }),
    ),
  );

  is<[string, number]>()(recordOf(users.groupBy("country", "id").aggregate(agg.max())));
  is<string>()(recordOf(orders.join(users, "user", "id").map(([, user]) => user.country)));
  const firstThree = (own: Dataset<string>) => own.take(3);
  is<string>()(recordOf(lines.iterate(firstThree, { rounds: 2 })));

  // Error: '"county"' is not assignable
  users.sortBy("county");
  // Error: '"country"' is not assignable
  orders.join(users, "user", "country");
  // Error: Property 'totl' does not exist
  orders.map((order) => order.totl);
  // Error: 'void' is not assignable to type 'FlowRecord'
  orders.map((order) => console.log(order));
  // Error: 'undefined' is not assignable
  lines.groupBy((line) => line.split(" ")[0]);
  // Error: 'string' is not assignable
  orders.join(
    users,
    (order) => order.user,
    (user) => user.country,
  );
  // Error: 'string' is not assignable
  lines.aggregate(agg.sum());
  // Error: Property 'map' does not exist on type 'Groups
  byCountry.map(String);
  // Error: 'string' is not assignable to type 'number'
  totals.iterate((own) => own.map(String), { rounds: 1 });
  // Error: 'number' is not assignable to type 'boolean'
  totals.iterate((own) => own, { rounds: 1, until: (next) => next.count() });
  // Error: is possibly 'null'
  orders
    .leftJoin(
      users,
      (order) => order.user,
      (user) => user.id,
    )
    .map(([, user]) => user.id);

  return orders
    .join(
      users,
      (order) => order.user,
      (user) => user.id,
    )
    .groupBy(
      ([, user]) => user.country,
      ([order]) => order.total,
    )
    .aggregate(agg.all({ orders: agg.count(), revenue: agg.sum() }))
    .map(([country, sums]) => ({ country, ...sums }))
    .to(write.csv());
});

defineFlow(({ source }) => ({ lines: source(), count: source().count().to(write.csv()) }));

for await (const row of results(revenue, { input: records([]), params: { least: 1 } })) {
  is<string>()(row.country);
  is<number>()(row.revenue);
}
for await (const pair of results(total, { input: "in" })) is<[string, number]>()(pair);
// Error: 'string' is not assignable to type 'number'
results(revenue, { input: "in", params: { least: "1" } });
