import assert from "node:assert/strict";
import {
  DATE_BIT,
  FROM_KEY,
  IN_JSON,
  PRINT_ANY_KEY,
  PRINT_BYTE,
  PRINT_DATE,
  PRINT_END,
  PRINT_GREATEST,
  PRINT_INT,
  PRINT_KEY,
  PRINT_LEAST,
  PRINT_LONG,
  PRINT_WHOLE_SUM,
} from "../../dist/internal.js";
import { ALL_BYTES, bytesOfRow, heap, kernels, MAX_SAFE, property, read, times } from "./support.ts";

const DAY_MS = 86_400_000;
const FIRST_MS = Date.parse("1000-01-01T00:00:00.000Z");
const LAST_MS = Date.parse("9999-12-31T23:59:59.999Z");
/** The longest number, a date, and the byte after it. */
const FIELD_BYTES = 25;

/** Each gives nothing for a value that the kernel must leave to its caller. */
const MODELS = {
  [PRINT_LONG]: (value) => `${value}`,
  [PRINT_INT]: (value) => (value >= -(2 ** 31) && value < 2 ** 31 ? `${value}` : undefined),
  [PRINT_DATE]: (value) => (value >= FIRST_MS && value <= LAST_MS ? new Date(Number(value)).toISOString() : undefined),
};

function numberFor(random, instruction) {
  if (instruction !== PRINT_DATE) {
    const size =
      random.pick([10 ** random.int(0, 15), 2 ** 31, MAX_SAFE - 1, random.int(0, 2 ** 31)]) + random.int(-1, 1);
    return random.oneIn(2) ? 0 - size : size;
  }
  const year = random.pick([random.int(1000, 9999), 100 * random.int(10, 99)]);
  const anyTime = Date.UTC(year, 0, random.int(1, 366)) + random.int(0, DAY_MS - 1);
  const edge = random.pick([
    FIRST_MS,
    LAST_MS,
    0,
    Date.UTC(year, 2, 1),
    Date.UTC(year, random.int(0, 11), 1),
    anyTime,
    anyTime,
  ]);
  return random.oneIn(50) ? random.pick([-8.64e15, 8.64e15]) : edge + random.int(-1, 1);
}

/** Prints `lines`, each a key, its cells and its model, from wherever the kernel stopped last. */
function checkPrinting(random, arena, keyInstruction, cellInstructions, lines) {
  const fields = cellInstructions.flatMap((instruction, cell) => [PRINT_BYTE, 9, instruction, cell]);
  const instructions = Int32Array.of(...keyInstruction, ...fields, PRINT_BYTE, 10, PRINT_END);
  const [program] = arena.input(Buffer.from(instructions.buffer).toString("latin1"));
  const partitionBytes = random.int(0, 3);
  const rows = lines.map(() => cellInstructions.map((instruction) => numberFor(random, instruction)));
  const batch = arena.batch(lines.map(({ key }, i) => [random.bytes(partitionBytes) + key, bytesOfRow(rows[i])]));
  const repeats = times(lines.length + 1, () => random.oneIn(8));
  for (const [i, repeat] of repeats.entries()) batch.setMark(i, Number(repeat));
  batch.setKey(lines.length, 0, 0);
  const folded = random.oneIn(2);
  const room = random.pick([random.int(0, 200), 5000]);
  const out = arena.allocate(room + FIELD_BYTES * (cellInstructions.length + 1));

  for (let from = 0; from < lines.length; ) {
    const expected = { next: from, text: "", groups: 0 };
    for (let i = from; i < lines.length; expected.next = ++i) {
      const parts = [
        lines[i].printed,
        ...cellInstructions.map((instruction, cell) => MODELS[instruction](rows[i][cell])),
      ];
      if (parts.includes(undefined) || expected.text.length + lines[i].key.length > room || (folded && repeats[i + 1]))
        break;
      expected.text += `${parts.join("\t")}\n`;
      expected.groups += Number(!repeats[i]);
    }
    const next = kernels.printPairs(
      batch.address,
      from,
      lines.length,
      partitionBytes,
      folded,
      program,
      out,
      out + room,
    );
    assert.deepEqual({ next, text: read(out, heap.result(0)), groups: heap.result(1) }, expected);
    from = Math.max(next, from + 1);
  }
}

const randomInstruction = (random) => random.pick([PRINT_LONG, PRINT_INT, PRINT_DATE]);

property("printPairs prints text keys and cells, and stops at what it cannot print", 400, (random, arena, index) => {
  const forbidden = random.pick(["\n\r\t", "\n\n\n", "\xff\xff\xff", "\0\x80 "]);
  const lines = times(random.int(1, 20), () => {
    const key = random.bytes(random.pick([index % 70, random.length()]), random.pick(["ab", ALL_BYTES]));
    return { key, printed: [...forbidden].some((byte) => key.includes(byte)) ? undefined : key };
  });
  const cells = times(random.int(0, 3), () => randomInstruction(random));
  checkPrinting(random, arena, [PRINT_KEY, Buffer.from(forbidden, "latin1").readUIntLE(0, 3)], cells, lines);
});

property("printPairs prints keys that are numbers and dates", 400, (random, arena) => {
  const instruction = randomInstruction(random);
  const bits = instruction === PRINT_INT ? 32 : 64;
  const half = 2n ** BigInt(bits - 1);
  const lines = times(random.int(1, 30), () => {
    const value = random.oneIn(20)
      ? random.pick([-half, half - 1n])
      : BigInt.asIntN(bits, BigInt(numberFor(random, instruction)));
    const key = Buffer.from((value + half).toString(16).padStart(bits / 4, "0"), "hex").toString("latin1");
    return { key, printed: MODELS[instruction](value) };
  });
  checkPrinting(
    random,
    arena,
    [instruction, FROM_KEY],
    times(random.int(0, 1), () => PRINT_LONG),
    lines,
  );
});

/** The bytes of a key of no declared type. */
function anyKeyOf(key) {
  if (typeof key === "string")
    return `\x08${Array.from(key, (c) => String.fromCharCode(c.charCodeAt(0) + 1)).join("")}\0`;
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(key);
  const ordered = bytes.map((byte, i) => (key < 0 ? ~byte : i === 0 ? byte ^ 0x80 : byte));
  return `\x04${Buffer.from(ordered).toString("latin1")}\0`;
}

property("printPairs prints keys of no declared type, if they are strings or integers", 400, (random, arena) => {
  const keys = new Set(
    times(random.int(1, 20), () =>
      random.oneIn(2)
        ? random.bytes(random.int(0, 70), "ab\t")
        : numberFor(random, PRINT_LONG) / random.pick([1, 1, 4]),
    ),
  );
  const lines = [...keys].flatMap((key) => {
    const isPlain = typeof key === "string" ? !key.includes("\t") : Number.isSafeInteger(key);
    const line = { key: anyKeyOf(key), printed: isPlain ? `${key}` : undefined };
    // Another spelling of a number follows it, and the two must make one line.
    return typeof key === "number" && random.oneIn(5) ? [{ key: line.key }, { key: `${line.key}n` }] : [line];
  });
  checkPrinting(
    random,
    arena,
    [PRINT_ANY_KEY, 0x090a0d],
    times(random.int(0, 2), () => PRINT_LONG),
    lines,
  );
});

property("printPairs prints extremes of no declared type, and sums that are whole", 400, (random, arena) => {
  const draw = () =>
    random.oneIn(2) ? random.int(-99, 99) / random.pick([1, 1, 2]) : new Date(random.int(0, 2 ** 31) * 999);
  const cellOf = (value) => (value instanceof Date ? +value + 2 ** DATE_BIT : value);
  const extremes = [draw(), draw()].sort((a, b) => cellOf(a) - cellOf(b));
  const sum = [random.int(-99, 99), 0, 0, 0].with(random.int(1, 3), random.pick([0, 0, 0.5]));
  const [which, inJson] = [random.int(0, 1), random.oneIn(2)];
  const extreme = [PRINT_LEAST, PRINT_GREATEST][which] | (inJson ? IN_JSON : 0);
  const instructions = Int32Array.of(extreme, 0, PRINT_BYTE, 9, PRINT_WHOLE_SUM, 2, PRINT_END);
  const [program] = arena.input(Buffer.from(instructions.buffer).toString("latin1"));
  const batch = arena.batch([["", bytesOfRow([...extremes.map(cellOf), ...sum])]]);
  const out = arena.allocate(3 * FIELD_BYTES);
  kernels.printPairs(batch.address, 0, 1, 0, false, program, out, out + 1);

  const value = extremes[which];
  const isPlain = typeof extremes[0] === typeof extremes[1] && Number.isInteger(+value) && !sum.includes(0.5);
  const text = inJson || typeof value === "number" ? JSON.stringify(value) : value.toISOString();
  assert.equal(read(out, heap.result(0)), isPlain ? `${text}\t${sum[0]}` : "");
});
