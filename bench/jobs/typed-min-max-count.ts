import { agg, defineJob, read, t } from "howdah";

export default defineJob({
  input: read.jsonl({ fields: { user: t.long, at: t.date } }),
  key: t.long,
  value: t.date,
  map: (_offset, { user, at }, ctx) => ctx.emit(user, at),
  reduce: agg.all({ first: agg.min(), last: agg.max(), count: agg.count() }),
});
