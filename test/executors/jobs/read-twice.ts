// Each word's count, beside the total of the words that share its first letter. Both sides of the join are results.
import { agg, defineJob, join, pipeline, resultsOf, t } from "howdah";

const words = defineJob({
  key: t.text,
  value: t.long,
  map: (_offset, word, ctx) => ctx.emit(word, 1),
  reduce: agg.sum(),
});

const letters = defineJob({
  input: resultsOf(words),
  key: t.text,
  value: t.long,
  map: (word, count, ctx) => ctx.emit(word[0], count),
  reduce: agg.sum(),
});

const shares = join({
  key: t.text,
  left: {
    input: resultsOf(words),
    value: t.text,
    map: (word, count, ctx) => ctx.emit(word[0], `${word} ${count}`),
  },
  right: { input: resultsOf(letters), value: t.long },
  outputKey: t.text,
  outputValue: t.long,
  joined: (_letter, counted, total, ctx) => ctx.emit(counted, total),
});

export default pipeline(words, letters, shares);
