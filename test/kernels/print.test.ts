import assert from "node:assert/strict";
import { FROM_KEY, PRINT_BYTE, PRINT_DATE, PRINT_END, PRINT_INT, PRINT_KEY, PRINT_LONG } from "../../dist/internal.js";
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
