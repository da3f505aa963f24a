import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { ByteReader, ByteWriter, defineJob, printed, runInMemory, t, UsageError, ValueError } from "howdah";
import { describe, expect, test } from "vitest";
import { FIXTURES } from "../support/command.ts";
import { typeModels } from "../support/type-models.ts";

const WRITABLES = JSON.parse(readFileSync(join(FIXTURES, "hadoop/writables.json"), "utf8"));

function encoded(type, method, ...values) {
  const out = new ByteWriter(1);
  for (const value of values) type[method](value, out);
  return Buffer.from(out.contents());
}

const decoded = (type, hex) => type.read(new ByteReader(Buffer.from(hex, "hex")));
const number = ({ value }) => Number(value);
const safe = ({ value }) => (Number.isSafeInteger(Number(value)) ? Number(value) : undefined);
const bytes = (sample) => Uint8Array.from(Buffer.from(sample.bytes, "hex"));

/** Where Java 17 prints more digits than it needs. */
const SHORTER = {
  "2.14748365E9": "2.1474836E9",
  "9.0071993E15": "9.007199E15",
  "2.82879379E17": "2.8287938E17",
  "1.17549435E-38": "1.1754944E-38",
  "9.999999999999999E22": "1.0E23",
  "1.9999999999999998E23": "2.0E23",
  "8.409999999999999E21": "8.41E21",
  "2.82879384806159008E17": "2.82879384806159E17",
};

// The third column gives a sample's value, or undefined if the type cannot hold it.
describe.each([
  ["text", "Text", ({ value }) => value ?? undefined],
  ["rawText", "Text", bytes],
  ["bytes", "BytesWritable", bytes],
  ["int", "IntWritable", number],
  ["vint", "VIntWritable", number],
  ["long", "LongWritable", safe],
  ["vlong", "VLongWritable", safe],
  ["bigint", "LongWritable", ({ value }) => BigInt(value)],
  ["float", "FloatWritable", ({ value }) => Math.fround(Number(value))],
  ["double", "DoubleWritable", number],
  ["boolean", "BooleanWritable", ({ value }) => value],
  ["null", "NullWritable", () => null],
])("t.%s is Hadoop's %s", (name, writable, read) => {
  const type = t[name];
  const reference = WRITABLES.types[writable];
  const all = reference.values.map((sample) => ({ ...sample, value: read(sample) }));
  const held = ({ value }) => value !== undefined;

  test("on the wire", () => {
    expect(type.javaClass).toBe(reference.class);
    for (const { value, hex, hashCode } of all.filter(held)) {
      expect(encoded(type, "write", value).toString("hex")).toBe(hex);
      expect(decoded(type, hex)).toEqual(value);
      expect(type.hash(value)).toBe(hashCode);
    }
    for (const { hex } of all.filter((sample) => !held(sample))) expect(() => decoded(type, hex)).toThrow(ValueError);
  });

  test("as text", () => {
    for (const sample of all.filter(held)) {
      // Raw text goes out as its bytes, and text output leaves a null out.
      const own = { rawText: () => Buffer.from(sample.value).toString(), null: () => "" }[name];
      expect(printed(type, sample.value)).toBe(own?.() ?? SHORTER[sample.toString] ?? sample.toString);
    }
  });

  test.each([3, 7])("as a key, with %i reducers", async (reducers) => {
    const pairs = all.filter(held).map(({ value }) => [value, null]);
    const { parts } = await runInMemory(defineJob({ key: type, value: t.null, reducers }), pairs);
    const sorted = reference.sorted.map((index) => all[index]).filter(held);
    const share = (part) => sorted.filter((sample) => sample[`partition${reducers}`] === part);
    expect(parts).toEqual(Array.from({ length: reducers }, (_, part) => share(part).map(({ value }) => [value, null])));
  });
});

describe("any type", () => {
  const samples = typeModels(3).chain((model) => fc.tuple(fc.constant(model), model.values, model.values));
  const holds = (check) =>
    fc.assert(
      fc.property(samples, (sample) => void check(...sample)),
      { seed: 2, numRuns: 1000 },
    );

  test.each([
    ["write", "read"],
    ["writeKey", "readKey"],
  ])("%s and %s carry values that follow one another, and leave the bytes as they were", (write, read) => {
    holds(({ type }, a, b) => {
      const input = new ByteReader(encoded(type, write, a, b));
      expect([type[read](input), type[read](input)]).toEqual([a, b]);
      expect(input.position).toBe(input.end);
      expect(input.bytes).toEqual(encoded(type, write, a, b));
    });
  });

  test("compare and the key bytes both give the model's order", () => {
    holds(({ type, compare }, a, b) => {
      const sign = (order) => Math.sign(order) + 0;
      expect(sign(type.compare(a, b))).toBe(sign(compare(a, b)));
      expect(encoded(type, "writeKey", a).compare(encoded(type, "writeKey", b))).toBe(sign(compare(a, b)));
    });
  });

  test("hash, text and copy are the model's", () => {
    holds(({ type, hash, print }, value) => {
      expect([type.hash(value), printed(type, value), type.copy(value)]).toEqual([hash(value), print(value), value]);
    });
  });

  test("a value cut short is refused", () => {
    holds(({ type }, value) => {
      const whole = encoded(type, "write", value);
      if (whole.length > 0) expect(() => type.read(new ByteReader(whole.subarray(0, -1)))).toThrow(ValueError);
    });
  });
});

test.each([0, 40, 41, 127, 128, 255, 256, 65_535, 65_536, 2 ** 24])("text of %i bytes survives the wire", (length) => {
  const text = "é".repeat(length >> 1) + "x".repeat(length & 1);
  expect(t.text.read(new ByteReader(encoded(t.text, "write", text))) === text).toBe(true);
});

test.each([
  [t.list(t.desc(t.int)), Array.from({ length: 40_000 }, (_, i) => i)],
  [t.desc(t.list(t.desc(t.text))), ["é\0".repeat(5000), "", "x".repeat(510), "x".repeat(511)]],
])("long descending key %# reads back", (type, value) => {
  expect(type.readKey(new ByteReader(encoded(type, "writeKey", value)))).toEqual(value);
});

test("a printed float reads back as itself", () => {
  const readsBack = (value) => Object.is(Math.fround(Number(printed(t.float, value))), value);
  fc.assert(fc.property(fc.float(), readsBack), { seed: 2, numRuns: 2000 });
});

test.each([
  [-96, "1.2621775E-29"],
  [87, "1.5474251E26"],
  [90, "1.2379401E27"],
])("the float 2^%i prints its shortest digits, though they are not the nearest", (power, text) => {
  expect(printed(t.float, 2 ** power)).toBe(text);
  expect(printed(t.float, -(2 ** power))).toBe(`-${text}`);
});

test.each([
  [2 ** -12, "2.4414062E-4"],
  [-3278657.25, "-3278657.2"],
  [3278657.75, "3278657.8"],
  [306047.625, "306047.62"],
])("the float %d, halfway between two shortest texts, prints the even one", (value, text) => {
  expect(printed(t.float, value)).toBe(text);
});

test.each([
  [t.int, 2 ** 31, /does not fit t\.int.*t\.long would fit/],
  [t.vint, 1.5, /does not fit t\.vint.*t\.double would fit/],
  [t.long, 2 ** 53, /does not fit t\.long.*t\.bigint would fit/],
  [t.long, Number.NaN, /not an integer/],
  [t.long, "1", /'1' does not fit t\.long.*not a number/],
  [t.vlong, 1n, /does not fit t\.vlong.*t\.bigint would fit/],
  [t.bigint, 2n ** 63n, /more than 64 bits/],
  [t.float, 1e39, /t\.double would fit/],
  [t.double, undefined, /not a number/],
  [t.text, 1, /not a string/],
  [t.text, "a\ud83d", /surrogate/],
  [t.text, `${"a".repeat(50)}\ude00`, /surrogate/],
  [t.bytes, [1], /not a Uint8Array/],
  [t.boolean, 0, /neither true nor false/],
  [t.null, undefined, /not null/],
  [t.date, new Date(Number.NaN), /not a valid date/],
  [t.list(t.int), "12", /not an array/],
  [t.struct({ a: t.int, b: t.text }), { a: 1 }, /field "b": undefined does not fit t\.text/],
])("misfit %# is refused with its cause", (type, value, cause) => {
  expect(() => type.copy(value)).toThrow(cause);
  expect(() => encoded(type, "write", value)).toThrow(cause);
  expect(() => encoded(type, "writeKey", value)).toThrow(cause);
});

test("a type made of something else is refused", () => {
  for (const make of [() => t.list("text"), () => t.optional(), () => t.desc(t.list), () => t.struct({ a: String })]) {
    expect(make).toThrow(UsageError);
  }
  expect(() => t.struct({ b: t.int, 1: t.int })).toThrow(/"1" cannot be the name of a field/);
});
