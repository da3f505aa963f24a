import { agg, defineJob, emitEach, read, t } from "howdah";

export default defineJob({
  description: `Count how often each word occurs
  howdah run wordcount books/ counts`,
  input: read.lineBytes(),
  key: t.text,
  value: t.long,
  map: emitEach.word(1),
  reduce: agg.sum(),
});
