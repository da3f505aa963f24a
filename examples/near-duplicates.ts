// howdah run examples/near-duplicates.ts examples/data/reviews.jsonl -
import { createHash } from "node:crypto";
import { defineFlow, read, t } from "howdah";

const BANDS = 32;

/** The different runs of three words. */
function shinglesOf(text: string): string[] {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  return [...new Set(words.slice(2).map((_, i) => words.slice(i, i + 3).join(" ")))];
}

/** A band has three MinHashes. Each four bytes of a long digest serve as one hash function. */
function bandsOf(shingles: string[]): number[][] {
  const digests = shingles.map((each) =>
    createHash("shake128", { outputLength: 12 * BANDS })
      .update(each)
      .digest(),
  );
  const least = (at: number): number => digests.reduce((min, digest) => Math.min(min, digest.readInt32LE(at)), 2 ** 31);
  return Array.from({ length: BANDS }, (_, band) => [band, ...[0, 4, 8].map((at) => least(12 * band + at))]);
}

function jaccard(a: string[], b: string[]): number {
  const union = new Set([...a, ...b]).size;
  return (a.length + b.length - union) / union;
}

export default defineFlow(({ source }) => {
  const documents = source(read.jsonl({ fields: { id: t.text, text: t.text } }))
    .map(({ id, text }) => ({ id, shingles: shinglesOf(text) }))
    .filter(({ shingles }) => shingles.length > 0);
  return documents
    .flatMap(({ id, shingles }) => bandsOf(shingles).map((band) => ({ band, id })))
    .groupBy("band", "id")
    .flatMapGroups((_band, [...ids]) => ids.flatMap((a) => ids.filter((b) => a < b).map((b) => ({ a, b }))))
    .distinct()
    .join(documents, "b", "id")
    .join(documents, ([{ a }]) => a, "id")
    .map(([[, b], a]) => [a.id, b.id, jaccard(a.shingles, b.shingles)])
    .filter(([, , similarity]) => similarity >= 0.7);
});
