import assert from "node:assert/strict";
import { KeyCodec, PADDING_BYTES } from "../../dist/internal.js";
import { bigEndian, hadoopPartition, kernels, LATIN1, property, sortedByKey } from "./support.ts";

/** A record's header, and its two entries in the sort. */
const RECORD_BYTES = 8 + 32;

property("append takes pairs until their costs pass the room", 400, (random, arena) => {
  const capacity = random.pick([random.int(0, 200), random.int(0, 5000), 100_000]);
  const [blank, perRecord, perByte] = [
    random.int(0, 3),
    random.pick([0, 160, 2 ** 31 - 1]),
    random.pick([0, 6, 2 ** 30]),
  ];
  const buffer = arena.sortBuffer(capacity, false);
  kernels.setCosts(buffer.address, blank, perRecord, perByte);
  const pairs = random.pairs(random.int(0, 60));
  const taken = arena.offer(pairs, (batch) => kernels.append(buffer.address, batch.address, 0, batch.count));

  let room = capacity - PADDING_BYTES;
  let count = 0;
  for (const [key, value] of pairs) {
    const size = RECORD_BYTES + blank + key.length + value.length;
    const held = perRecord + perByte * (blank + key.length);
    if (size + (count > 0 ? held : 0) > room) break;
    room = Math.max(room - size - held, 0);
    count++;
  }
  assert.deepEqual([taken, kernels.recordCount(buffer.address), kernels.roomIn(buffer.address)], [count, count, room]);
  buffer.clear();
  assert.deepEqual([buffer.count, kernels.roomIn(buffer.address)], [0, capacity - PADDING_BYTES]);
});

/** `partition` marks a buffer's records, and returns the model of that. */
function partitioning(name, partition) {
  property(name, 100, (random, arena) => {
    const blank = random.int(1, 3);
    const buffer = arena.sortBuffer(200_000, false, blank);
    const pairs = random.pairs(random.int(1, 100));
    kernels.append(buffer.address, arena.batch(pairs).address, 0, pairs.length);
    const partitionOf = partition({ random, arena, buffer, pairs, most: 256 ** blank });
    const expected = pairs.map(([key, value], i) => [bigEndian(partitionOf(key, i), blank) + key, value]);
    assert.deepEqual(arena.sorted(buffer), sortedByKey(expected));
  });
}

partitioning("setPartition writes the bytes before a key", ({ random, buffer, most }) => {
  const chosen = [];
  buffer.forEach(new KeyCodec(LATIN1, most), (record) => {
    chosen.push(random.pick([0, most - 1, random.int(0, most - 1)]));
    kernels.setPartition(buffer.address, record, chosen.at(-1));
  });
  return (_key, i) => chosen[i];
});

partitioning("partitionByHash is Hadoop's HashPartitioner", ({ random, buffer, most }) => {
  const partitions = random.pick([1, 7, most, random.int(1, most)]);
  kernels.partitionByHash(buffer.address, partitions);
  return (key) => hadoopPartition(key, partitions);
});

partitioning("partitionByRange counts the bounds that a key has reached", ({ random, arena, buffer, pairs }) => {
  const near = pairs.map(([key]) => random.pick([key, `${key}\0`, key.slice(0, -1)]));
  const bounds = near.slice(random.int(0, near.length)).sort();
  kernels.partitionByRange(buffer.address, arena.batch(bounds.map((bound) => [bound, ""])).address, bounds.length);
  return (key) => bounds.filter((bound) => key >= bound).length;
});
