import fc from "fast-check";
import { read } from "howdah";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import { everySize, recordsOf, SEED, valuesOf } from "./reading.ts";

test("gives the same values at every split size", async () => {
  const values = fc.array(fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }), { maxLength: 4 });
  const property = fc.asyncProperty(values, fc.constantFrom("\n", "\r\n", "\n \n"), async (items, ending) => {
    const lines = items.map((item) => JSON.stringify(item));
    const input = lines.join(ending);
    for (const splitSize of everySize(input).slice(0, 40)) {
      const found = await valuesOf(read.jsonl({ bigIntegers: "number" }), input, { splitSize });
      expect(found).toEqual(lines.map((line) => JSON.parse(line)));
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: 40 });
});

test("passes over byte order marks and blank lines, and takes U+2028 as text", async () => {
  expect(await recordsOf(read.jsonl(), '\ufeff{"a":"x\u2028y"}\r\n\r\n \t\n\ufeff2')).toEqual([
    [0, { a: "x\u2028y" }],
    [23, 2],
  ]);
});

test("keeps every integer exact, wherever it stands", async () => {
  const near = fc.bigInt(2n ** 53n - 3n, 2n ** 53n + 3n);
  const integers = fc.oneof(
    near,
    near.map((n) => -n),
    fc.bigInt(),
  );
  const property = fc.asyncProperty(
    integers,
    fc.string({ unit: fc.constantFrom('"', "\\", "1", "é", "x"), maxLength: 40, size: "max" }),
    async (n, text) => {
      const exact = Number.isSafeInteger(Number(n)) ? Number(n) : n;
      const input = `{"s":${JSON.stringify(text)},"__proto__":[${n}],"q":"a ${n}","f":0.12345678901234567,"e":1e21}\n${n}`;
      const [record, alone] = await valuesOf(read.jsonl(), input);
      expect(Object.values(record)).toEqual([text, [exact], `a ${n}`, Number("0.12345678901234567"), 1e21]);
      expect(alone).toBe(exact);
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: 300 });
});

test("gives big integers as text on request", async () => {
  const conf = { "howdah.jsonl.bigIntegers": "string" };
  expect(await valuesOf(read.jsonl(), "[9007199254740993,5]", { conf })).toEqual([["9007199254740993", 5]]);
});

test.each([
  ["zod", z.object({ user: z.object({ id: z.number() }) })],
  ["valibot", v.object({ user: v.object({ id: v.number() }) })],
])("checks records with %s", async (_name, schema) => {
  expect(await valuesOf(read.jsonl(schema), '{"user":{"id":1},"extra":2}')).toEqual([{ user: { id: 1 } }]);
  await expect(valuesOf(read.jsonl({ schema }), '\n{"user":{"id":"1"}}')).rejects.toMatchObject({
    message: expect.stringContaining("user.id: "),
    offset: 1,
  });
});

test("refuses an asynchronous schema", async () => {
  await expect(valuesOf(read.jsonl(z.number().refine(async () => true)), "1")).rejects.toThrow(/asynchronous/);
});

test.each([
  ['{"a":1}\n{"a":', /not JSON/],
  ['[\n  {"a":1}\n]', /several lines/],
  ["[".repeat(501) + "]".repeat(501), /500 levels/],
  ["9".repeat(5000), /4096 digits/],
  [Buffer.from('"caf\xe9"', "latin1"), /--encoding/],
])("explains bad input %#", async (input, message) => {
  await expect(valuesOf(read.jsonl(), input)).rejects.toThrow(message);
});

test("does not mistake width, or brackets in strings, for depth", async () => {
  const values = [Array(900).fill([{}]), `"${"[".repeat(2000)}`];
  expect(await valuesOf(read.jsonl(), values.map((value) => JSON.stringify(value)).join("\n"))).toEqual(values);
});

test("steps over a bad line", async () => {
  expect(await recordsOf(read.jsonl(), "1\n{\n3", { skipBad: true })).toEqual([
    [0, 1],
    [2, "bad"],
    [4, 3],
  ]);
});
