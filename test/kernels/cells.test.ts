import assert from "node:assert/strict";
import { MAX, MAX_CELLS, MIN, SUM } from "../../dist/internal.js";
import { bytesOfRow, foldRows, heap, kernels, packed, property, read, times } from "./support.ts";

property("foldPairs folds each row whole, unless a sum would not be exact", 300, (random, arena) => {
  const codes = times(random.pick([1, 2, 3, MAX_CELLS]), () => random.pick([SUM, MIN, MAX]));
  const huge = random.oneIn(2);
  const randomRow = () => codes.map(() => random.integer(huge));
  const empty = codes.map((code) => ({ [SUM]: 0, [MIN]: Infinity, [MAX]: -Infinity })[code]);
  const states = times(random.int(1, 4), () => (random.oneIn(2) ? empty : randomRow()));
  const size = 8 * codes.length;
  const start = arena.allocate(size * states.length);
  heap.bytes.write(bytesOfRow(states.flat()), start, "latin1");

  const rows = times(random.int(0, 40), randomRow);
  const batch = arena.batch(rows.map((row) => [random.bytes(), bytesOfRow(row)]));
  const from = random.int(0, rows.length >> 2);
  const to = random.int(from, rows.length);
  const marks = rows.map((row, i) => {
    const target = random.int(0, states.length - 1);
    batch.setMark(i, start + size * target);
    if (i < from || i >= to) return batch.mark(i);
    const folded = foldRows(codes, states[target], row);
    if (!folded.every(Number.isSafeInteger)) return 0;
    states[target] = folded;
    return batch.mark(i);
  });

  assert.equal(kernels.foldPairs(batch.address, from, to, packed(codes)), marks.filter((mark) => mark === 0).length);
  assert.deepEqual(
    times(rows.length, (i) => batch.mark(i)),
    marks,
  );
  assert.equal(read(start, start + size * states.length), bytesOfRow(states.flat()));
});

property(
  "foldPairs refuses a row that starts with NaN, and keeps the bytes after a row",
  200,
  (random, arena, index) => {
    const codes = times(1 + (index % MAX_CELLS), () => random.pick([SUM, MIN, MAX]));
    const rows = times(2, () => codes.map(() => random.integer(false)));
    const isRefused = random.oneIn(2);
    if (isRefused) random.pick(rows)[0] = Number.NaN;
    // As doubles these are a NaN with a payload, a tiny number and a huge one.
    const after = random.pick(["\x01\0\0\0\0\0\xf0\x7f", "\x01\0\0\0\0\0\0\0", "\x7f".repeat(8)]);
    const before = bytesOfRow(rows[0]) + after;
    const start = arena.allocate(before.length);
    heap.bytes.write(before, start, "latin1");
    const batch = arena.batch([["key", bytesOfRow(rows[1])]]);
    batch.setMark(0, start);

    assert.equal(kernels.foldPairs(batch.address, 0, 1, packed(codes)), Number(isRefused));
    assert.equal(read(start, start + before.length), isRefused ? before : bytesOfRow(foldRows(codes, ...rows)) + after);
  },
);
