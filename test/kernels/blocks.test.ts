import assert from "node:assert/strict";
import { BLOCK_HEADER_BYTES, MAX_LENGTHS_BYTES } from "../../dist/internal.js";
import { heap, kernels, property, read, recordsOf, sortedByKey, times } from "./support.ts";

const PRIME = 0x2c1b3c6d;

/** The checksum, a word at a time. */
function checksumOf(text) {
  const bytes = Buffer.from(text + "\0".repeat(16), "latin1");
  const wordsAt = (at) => times(4, (i) => bytes.readInt32LE(at + 4 * i));
  const stir = (lanes, words) => lanes.map((lane, i) => Math.imul(lane ^ words[i], PRIME)).map((x) => x ^ (x >>> 15));
  const primes = times(4, () => PRIME);
  const rows = [times(4, () => text.length), primes, primes, primes];
  for (let at = 0; at < text.length; at += 16) {
    const row = at < text.length - (text.length % 64) ? (at / 16) % 4 : 0;
    rows[row] = stir(rows[row], wordsAt(at));
  }
  const [a, b, c, d] = [...rows, primes].reduce(stir);
  return [c, d].reduce((hash, lane) => Math.imul((hash << 13) | (hash >>> 19), PRIME) ^ lane, Math.imul(a, PRIME) ^ b);
}

const blockOf = (records) =>
  Buffer.from(Int32Array.of(records.length, checksumOf(records)).buffer).toString("latin1") + records;

property("checksum is the same as one word at a time", 600, (random, arena, index) => {
  const text = random.bytes(index % 300);
  assert.equal(kernels.checksum(...arena.input(text)), checksumOf(text));
});

property("a block holds the pairs that fit, in the layout of a run", 300, (random, arena) => {
  const pairs = sortedByKey(random.pairs(random.int(1, 80)));
  if (random.oneIn(10)) random.pick(pairs)[random.int(0, 1)] = "x".repeat(2 ** 14 + random.int(-2, 1));
  const size = BLOCK_HEADER_BYTES + random.pick([random.int(0, 100), random.int(0, 2000), 50_000]);
  const header = arena.allocate(size);
  const block = arena.allocate(kernels.openBlockBytes.value);
  const { address } = arena.batch(pairs);
  kernels.openBlock(block, header, header + size);
  const first = kernels.writePairs(block, address, 0, random.int(0, pairs.length));
  const count = kernels.writePairs(block, address, first, pairs.length);

  const records = recordsOf(pairs.slice(0, count));
  const end = kernels.blockEnd(block);
  assert(end <= header + size);
  if (count < pairs.length) assert(end + MAX_LENGTHS_BYTES + pairs[count].join("").length > header + size);
  assert.equal(kernels.sealBlock(header, end), checksumOf(records));
  assert.equal(read(header, end), blockOf(records));
});

property("separatorLength is one past what two keys share", 400, (random, arena) => {
  const [last, key] = random.keys(2).sort();
  const header = arena.allocate(4000);
  const block = arena.allocate(kernels.openBlockBytes.value);
  kernels.openBlock(block, header, header + 4000);
  kernels.writePairs(block, arena.batch([[last, key.slice(last.length)]]).address, 0, 1);
  const shared = [...key].findIndex((byte, i) => byte !== last[i]);
  assert.equal(kernels.separatorLength(block, ...arena.input(key)), shared < 0 ? key.length : shared + 1);
});

property("checkBlocks stops before a block that is cut or changed", 600, (random, arena) => {
  const blocks = times(random.int(1, 4), () => blockOf(random.bytes(1 + random.length())));
  const whole = blocks.join("");
  const check = (text) => {
    const [start, end] = arena.input(text);
    return [kernels.checkBlocks(start, end) - start, heap.result(0)];
  };
  assert.deepEqual(check(whole), [whole.length, 0]);

  const bad = random.int(0, blocks.length - 1);
  const start = blocks.slice(0, bad).join("").length;
  const at = start + random.int(0, blocks[bad].length - 1);
  assert.deepEqual(check(whole.slice(0, at)), [start, 0]);
  const changed = String.fromCharCode(whole.charCodeAt(at) ^ random.int(1, 255));
  const [good, corrupt] = check(whole.slice(0, at) + changed + whole.slice(at + 1));
  assert.equal(good, start);
  // A length that has grown looks like a block that is not all there yet.
  if (at >= start + 4) assert.equal(corrupt, 1);
  assert.deepEqual(check(whole + "\0".repeat(BLOCK_HEADER_BYTES)), [whole.length, 1]);
});
