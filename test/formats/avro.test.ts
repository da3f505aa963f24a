import fc from "fast-check";
import { Decimal, RecordError, read, t } from "howdah";
import { expect, test } from "vitest";
import { folderWith, howdah } from "../support/command.ts";
import { made, ROWS, rowsOf } from "./parquet-support.ts";
import { damaged } from "./support.ts";

const CODECS = ["null", "deflate", "snappy", "bzip2", "zstandard"];

/** A file of one block without compression. Lengths must be below 64. */
function container(schema, count, body, codec = "null") {
  const sized = (bytes) => Buffer.concat([Buffer.of(2 * bytes.length), Buffer.from(bytes)]);
  const metadata = ["avro.schema", JSON.stringify(schema), "avro.codec", codec].map(sized);
  const marker = Buffer.alloc(16, 7);
  return Buffer.concat([
    Buffer.from("Obj\x01\x04"),
    ...metadata,
    Buffer.of(0),
    marker,
    Buffer.of(2 * count),
    sized(body),
    marker,
  ]);
}

test.each(CODECS)("reads the codec %s at any split size", async (codec) => {
  for (const splitSize of [Infinity, 500, 7]) {
    expect(await rowsOf(read.avro(), made(`${codec}.avro`), { splitSize })).toEqual(ROWS);
  }
});

test("reads logical, named and recursive types", async () => {
  expect(await rowsOf(read.avro(), made("types.avro"))).toEqual([
    {
      price: new Decimal("-12345678901234567890.123456789"),
      least: -(2n ** 63n),
      at: new Date(1_600_000_000_123),
      day: new Date("2020-02-29"),
      time: "01:02:03.456789",
      uuid: "00000000-0000-0000-0000-000000000001",
      suit: "HEARTS",
      pair: Buffer.from("ab"),
      marks: { a: "CLUBS" },
      chain: { n: 1.5, next: { n: 2, next: null } },
    },
  ]);
});

test("fields keep every digit, and reach into records and maps", async () => {
  const fields = { at: t.timestamp, "chain.next.n": t.int, "marks.a": t.text, "marks.z": t.optional(t.text) };
  expect(await rowsOf(read.avro({ fields }), made("types.avro"))).toEqual([
    { at: new Decimal("1600000000123.456"), "chain.next.n": 2, "marks.a": "CLUBS", "marks.z": null },
  ]);
});

test.each([
  [
    "a huge array",
    container({ type: "array", items: "null" }, 1, [0xfe, 0xff, 0xff, 0xff, 0x0f, 0]),
    /row 1: .*claims more values/,
  ],
  ["bad text", container("string", 2, [2, 97, 2, 0xff]), /row 2: the cell in the column "value" is not UTF-8/],
  ["too low a count", container("int", 1, [2, 4]), /bytes after its last record/],
  ["too high a count", container("int", 3, [2, 4]), /row 3: .*runs past its block.* column "value"/],
  ["another codec", container("int", 1, [2], "lzo"), /codec 'lzo'/],
  ["an unknown type", container("integer", 1, [2]), /invalid type 'integer'/],
  ["a cut file", made("deflate.avro").subarray(0, -3), /truncated/],
  ["text", Buffer.from("a,b\n1,2\n"), /not an Avro container file/],
])("refuses %s", async (_what, bytes, message) => {
  await expect(rowsOf(read.avro(), bytes)).rejects.toThrow(message);
});

test.each(CODECS)("limits the size of a block in %s", async (codec) => {
  const conf = { "mapreduce.input.linerecordreader.line.maxlength": "380" };
  await expect(rowsOf(read.avro(), made(`${codec}.avro`), { conf })).rejects.toThrow(/limit/);
});

test.each(["null", "deflate", "snappy", "types"])("damage to %s.avro is never an error of ours", async (name) => {
  const explained = (error) => expect(error).toBeInstanceOf(RecordError);
  const property = fc.asyncProperty(damaged(made(`${name}.avro`)), async (bytes) => {
    await rowsOf(read.avro(), bytes).catch(explained);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("aggregate reads it by its suffix", () => {
  const folder = folderWith({ "a.avro": made("snappy.avro") });
  const { stdout } = howdah(folder, ["run", "aggregate", "--by", "even", "--agg", "count,max:big", "a.avro", "-"]);
  expect(stdout).toBe(`false\t30\t${2n ** 62n + 59n}\ntrue\t30\t${2n ** 62n + 58n}\n`);
});
