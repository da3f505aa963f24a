// howdah run examples/tf-idf.ts examples/data/captions.jsonl -
import { defineFlow, read, t } from "howdah";

export default defineFlow(({ source }) => {
  const documents = source(read.jsonl({ fields: { id: t.text, text: t.text } }));
  const terms = documents
    .flatMap(({ id, text }) => Array.from(text.toLowerCase().match(/\p{L}+/gu) ?? [], (word) => ({ id, word })))
    .groupBy((term) => term)
    .count();
  const counts = terms.map(([term, tf]) => ({ ...term, tf }));
  return counts
    .join(counts.groupBy("word").count(), "word", ([word]) => word)
    .cross(documents.count())
    .map(([[{ id, word, tf }, [, df]], total]) => [word, id, (tf * Math.log(total / df)).toFixed(4)]);
});
