// What parquet-mr once wrote and pyarrow cannot, put together byte by byte.
import { read } from "howdah";
import { expect, test } from "vitest";
import { encodeStruct } from "../../src/formats/parquet/thrift.ts";
import { rowsOf } from "./parquet-support.ts";

const [RLE, BIT_PACKED] = [3, 4];

/** A list of int32 in two levels, whose repeated field is itself the item. */
function listFile(rows, pages) {
  const stored = pages.flatMap(({ entries, encoding, levels, values }) => {
    const body = Buffer.concat([Buffer.from(levels), Buffer.from(Int32Array.from(values).buffer)]);
    const own = { 1: entries, 2: 0, 3: encoding, 4: encoding };
    return [encodeStruct({ 1: 0, 2: body.length, 3: body.length, 5: own }), body];
  });
  const size = BigInt(Buffer.concat(stored).length);
  const entries = BigInt(pages.reduce((sum, page) => sum + page.entries, 0));
  const column = { 2: 0n, 3: { 1: 1, 2: [0], 3: ["a", "array"], 4: 0, 5: entries, 6: size, 7: size, 9: 4n } };
  const schema = [
    { 4: "root", 5: 1 },
    { 3: 0, 4: "a", 5: 1, 6: 3 },
    { 1: 1, 3: 2, 4: "array" },
  ];
  const footer = encodeStruct({ 1: 1, 2: schema, 3: rows, 4: [{ 1: [column], 2: size, 3: rows }] });
  return Buffer.concat([
    Buffer.from("PAR1"),
    ...stored,
    footer,
    Buffer.of(footer.length, 0, 0, 0),
    Buffer.from("PAR1"),
  ]);
}

// The levels are one byte of repetitions and one of definitions.
const PAGES = [
  { entries: 3, encoding: BIT_PACKED, levels: [0b0010_0000, 0b0110_0000], values: [1, 2] },
  { entries: 2, encoding: BIT_PACKED, levels: [0b1100_0000, 0b1100_0000], values: [3, 4] },
  { entries: 2, encoding: BIT_PACKED, levels: [0b1000_0000, 0b1100_0000], values: [5, 6] },
];

test("reads a list that runs over three pages, with bit-packed levels", async () => {
  expect(await rowsOf(read.parquet(), listFile(3n, PAGES))).toEqual([{ a: [] }, { a: [1, 2, 3, 4, 5] }, { a: [6] }]);
});

test("refuses a column with another number of rows than its row group", async () => {
  await expect(rowsOf(read.parquet(), listFile(2n, PAGES))).rejects.toThrow(/too many rows/);
  await expect(rowsOf(read.parquet(), listFile(4n, PAGES))).rejects.toThrow(/row 4, column "a": .*too few rows/);
});

test("takes no more from a run than its page has entries", async () => {
  const longRun = (level) => [6, 0, 0, 0, 0xfe, 0xff, 0xff, 0xff, 0x07, level];
  const page = { entries: 1, encoding: RLE, levels: [...longRun(0), ...longRun(1)], values: [9] };
  expect(await rowsOf(read.parquet(), listFile(1n, [page]))).toEqual([{ a: [9] }]);
});
