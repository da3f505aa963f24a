import assert from "node:assert/strict";
import { MAX_BATCH_PAIRS } from "../../dist/internal.js";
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
