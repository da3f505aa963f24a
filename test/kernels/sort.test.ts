import assert from "node:assert/strict";
import { kernels, property, sortedByKey, times } from "./support.ts";

function checkSort(arena, pairs, capacity) {
  const buffer = arena.sortBuffer(capacity, false);
  const taken = arena.offer(pairs, (batch) => kernels.append(buffer.address, batch.address, 0, batch.count));
  assert.deepEqual(arena.sorted(buffer), sortedByKey(pairs.slice(0, taken)));
  return taken;
}

property("the sort is a stable sort by bytes", 120, (random, arena) => {
  const pairs = random.pairs(random.pick([random.int(0, 30), random.int(20, 200), random.int(510, 514), 2500]));
  if (random.oneIn(4))
    pairs.splice(0, pairs.length, ...random.pick([sortedByKey(pairs), sortedByKey(pairs).reverse()]));
  assert.equal(checkSort(arena, pairs, 4_000_000), pairs.length);
});

property("the sort stays inside a buffer that is full", 200, (random, arena) => {
  checkSort(arena, random.pairs(100), random.int(0, 4000));
});

property("the sort parts keys that leave a long prefix one at a time", 20, (random, arena) => {
  const stem = random.bytes(random.int(30, 400));
  const pairs = times(600, (i) => [stem.slice(0, random.int(0, stem.length)) + random.bytes(random.int(0, 1)), `${i}`]);
  assert.equal(checkSort(arena, pairs, 1_000_000), pairs.length);
});

property("the sort parts keys that halve at every level", 3, (random, arena) => {
  const keyOf = () => times(12, () => random.pick("\0\xff") + "-".repeat(7)).join("");
  const pairs = times(4000, (i) => [keyOf(), `${i}`]);
  assert.equal(checkSort(arena, pairs, 1_000_000), pairs.length);
});
