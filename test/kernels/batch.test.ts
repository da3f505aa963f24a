import assert from "node:assert/strict";
import { BATCH_PAIRS, MAX_BATCH_PAIRS } from "../../dist/internal.js";
import { kernels, pairsOf, property } from "./support.ts";

property("shareValue changes the values of a range, and at most one more", 60, (random, arena) => {
  const pairs = random.pairs(random.pick([5, MAX_BATCH_PAIRS]));
  const batch = arena.batch(pairs);
  const to = random.pick([random.int(0, pairs.length - 1), pairs.length - 1]);
  const from = random.int(0, to);
  const shared = random.bytes();
  kernels.shareValue(batch.address, from, to, ...arena.input(shared));
  const expected = pairs.map(([key, value], i) => [key, i >= from && i < to ? shared : value]);
  assert.deepEqual(pairsOf(batch).toSpliced(to, 1), expected.toSpliced(to, 1));
});

property("addStaged adds pairs until the batch is full or a key stands for words", 60, (random, arena) => {
  const before = random.pairs(random.pick([5, BATCH_PAIRS]));
  const staged = random.pairs(random.pick([5, BATCH_PAIRS]));
  const words = random.int(0, 2 * staged.length);
  let end = 0;
  const ends = Int32Array.from(staged.flat(), (bytes, i) => {
    end += bytes.length;
    return i === 2 * words ? ~end : end;
  });
  const batch = arena.batch(before);
  const [base] = arena.input(staged.flat().join(""));
  const added = kernels.addStaged(
    batch.address,
    before.length,
    ...arena.input(Buffer.from(ends.buffer).toString("latin1")),
    base,
    base,
  );
  batch.count += added;
  assert.deepEqual(pairsOf(batch), [...before, ...staged.slice(0, words)].slice(0, BATCH_PAIRS));
});
