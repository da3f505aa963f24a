// A map-only step, and then one round twice, each on the results of the step before it.
import { agg, defineJob, pipeline, resultsOf, t } from "howdah";

const numbers = defineJob({
  key: t.long,
  value: t.long,
  map: (_offset, line, ctx) => ctx.emit(Number(line), 1),
  reducers: 0,
});

const tenths = defineJob({
  input: resultsOf(numbers),
  key: t.long,
  value: t.long,
  map: (number, count, ctx) => ctx.emit(Math.floor(number / 10), count),
  reduce: agg.sum(),
  reducers: 2,
});

export default pipeline(numbers, tenths, tenths);
