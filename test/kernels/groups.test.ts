import assert from "node:assert/strict";
import { kernels, property, sortedByKey } from "./support.ts";

const GROUP_BYTES = 12;
const ROOMY = 4_000_000;

property("grouped values, and plain records after them, come out as from a stable sort", 200, (random, arena) => {
  const capacity = random.pick([random.int(0, 600), random.int(600, 20_000), ROOMY]);
  const buffer = arena.sortBuffer(capacity, true);
  const [emptyGroup] = arena.input("\0".repeat(GROUP_BYTES));
  // The second round finds what the first left in the buffer.
  for (let round = 0; round < 2; round++) {
    const pairs = random.pairs(random.oneIn(12) ? 2000 : random.int(1, 150));
    if (random.oneIn(5)) for (const pair of pairs) pair[1] = "";
    if (random.oneIn(5)) random.pick(pairs)[1] = random.bytes(random.pick([2048, 2 ** 14]) + random.int(-7, 1));
    const grouped = arena.offer(pairs.slice(0, random.pick([pairs.length, random.int(0, pairs.length)])), (batch) => {
      let from = 0;
      do {
        const found = kernels.lookUp(buffer.address, batch.address, from, batch.count, emptyGroup, GROUP_BYTES);
        from = kernels.logValues(buffer.address, batch.address, from, found);
      } while (from < batch.count && kernels.growTable(buffer.address));
      return from;
    });
    const plain = arena.offer(pairs.slice(grouped), (batch) =>
      kernels.append(buffer.address, batch.address, 0, batch.count),
    );
    if (capacity === ROOMY) assert.equal(grouped + plain, pairs.length);
    assert.deepEqual(arena.sorted(buffer), sortedByKey(pairs.slice(0, grouped + plain)));
    buffer.clear();
  }
});
