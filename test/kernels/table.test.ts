import assert from "node:assert/strict";
import { bytesOfRow, kernels, MAX_SAFE, property, read, rowOf, sortedByKey, times } from "./support.ts";

/** Looks a batch up, growing the table as it must, and gives `visit` each range that was found. */
function lookUpAll(buffer, batch, [initial, initialEnd], visit) {
  let from = 0;
  do {
    const found = kernels.lookUp(buffer.address, batch.address, from, batch.count, initial, initialEnd - initial);
    visit(from, found);
    from = found;
  } while (from < batch.count && kernels.growTable(buffer.address));
  return from;
}

const ROOMY = 4_000_000;
const capacityFor = (random) => random.pick([random.int(0, 600), random.int(600, 20_000), ROOMY]);
const countFor = (random) => (random.oneIn(8) ? 3000 : random.int(1, 300));

property("lookUp gives each key one record, however the table grows", 150, (random, arena) => {
  const capacity = capacityFor(random);
  const buffer = arena.sortBuffer(capacity, true, random.int(0, 3));
  const value = random.bytes();
  const initial = arena.input(value);
  const pairs = random.keys(countFor(random)).map((key) => [key, random.bytes(2)]);
  const places = new Map();
  const taken = arena.offer(pairs, (batch, some) =>
    lookUpAll(buffer, batch, initial, (from, to) => {
      for (let i = from; i < to; i++) {
        const [key] = some[i];
        if (!places.has(key)) places.set(key, batch.mark(i));
        assert.equal(batch.mark(i), places.get(key));
      }
    }),
  );
  if (capacity === ROOMY) assert.equal(taken, pairs.length);
  assert.equal(buffer.count, places.size);
  assert.equal(new Set(places.values()).size, places.size);
  for (const [key, at] of places) assert.equal(read(at - key.length, at + value.length), key + value);
});

property("lookUp tells apart long keys with one hash", 30, (random, arena) => {
  // With multipliers of 1, a key has the hash of the one whose halves have changed places.
  kernels.seedTable(arena.input("\0".repeat(24))[0]);
  const halves = times(6, () => random.bytes(8, "abc"));
  const pairs = times(100, () => [random.pick(halves) + random.pick(halves), ""]);
  const buffer = arena.sortBuffer(100_000, true);
  lookUpAll(buffer, arena.batch(pairs), arena.input(""), () => {});
  assert.deepEqual(arena.sorted(buffer), sortedByKey([...new Map(pairs)]));
});

property("tallies add up exactly, and only a sum near 2^53 is refused", 150, (random, arena) => {
  const buffer = arena.sortBuffer(capacityFor(random), true);
  const zero = arena.input(bytesOfRow([0]));
  const huge = random.oneIn(2);
  const pairs = random.keys(countFor(random)).map((key) => [key, bytesOfRow([random.integer(huge)])]);
  const sums = new Map();
  arena.offer(pairs, (batch, some) =>
    lookUpAll(buffer, batch, zero, (from, to) => {
      let refused = kernels.tallyPairs(buffer.address, batch.address, from, to);
      for (let i = from; i < to; i++) {
        const [key, value] = some[i];
        const before = sums.get(key) ?? 0n;
        const after = before + BigInt(rowOf(value)[0]);
        sums.set(key, batch.mark(i) === 0 ? before : after);
        if (batch.mark(i) !== 0) continue;
        assert(Math.abs(Number(after)) > MAX_SAFE - 255);
        refused--;
      }
      assert.equal(refused, 0);
    }),
  );
  // The sort adds them too, and they must not count twice.
  kernels.addTallies(buffer.address);
  const found = arena.sorted(buffer).map(([key, value]) => [key, BigInt(rowOf(value)[0])]);
  assert.deepEqual(found, sortedByKey([...sums]));
});

property("a sum that nears 2^53 as the table grows stays exact", 20, (random, arena) => {
  const buffer = arena.sortBuffer(ROOMY, true);
  const zero = arena.input(bytesOfRow([0]));
  const add = (pairs) => {
    const batch = arena.batch(pairs.map(([key, amount]) => [key, bytesOfRow([amount])]));
    let refused = 0;
    lookUpAll(buffer, batch, zero, (from, to) => {
      refused += kernels.tallyPairs(buffer.address, batch.address, from, to);
    });
    return refused;
  };
  const short = random.int(0, 200);
  add([MAX_SAFE - 255, 255 - short].map((amount) => ["", amount]));
  for (const half of "ab") add(times(500, (i) => [`${half}${i}`, 1]));
  assert.equal(add([["", short + 2]]), 1);
  assert.deepEqual(arena.sorted(buffer)[0], ["", bytesOfRow([MAX_SAFE - short])]);
});
