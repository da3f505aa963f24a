// flow-min-max-count.ts with one more callback, for which each result must become an object.
import { agg, defineFlow, read, t } from "howdah";

export default defineFlow(({ source }) =>
  source(read.jsonl({ fields: { user: t.long, at: t.date } }))
    .groupBy("user", "at")
    .aggregate(agg.all({ first: agg.min(), last: agg.max(), count: agg.count() }))
    .map(([user, { first, last, count }]) => [user, first, last, count]),
);
