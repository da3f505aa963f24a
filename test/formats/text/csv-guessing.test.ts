// A separator is tried only if the first rows, as commas would divide them, hold it.
import fc from "fast-check";
import { read } from "howdah";
import { expect, test } from "vitest";
import { SEED, valuesOf } from "./reading.ts";

test("the separator is found whatever the quoted cells hold", async () => {
  // A cell with both line breaks and separators would be refused, as rows between stray quotes.
  const textOf = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 3 }).map((text) => `x${text}`);
  const cell = fc.oneof(textOf('x,;|\t"'), textOf('x"\n'));
  const rows = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 25, size: "max" });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...",;|\t"), fc.boolean(), rows, async (separator, quotesAll, cells) => {
      const spelt = (text) => (quotesAll || /\W/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
      const text = [["a", "b"], ...cells].map((row) => `${row.map(spelt).join(separator)}\n`).join("");
      expect(await valuesOf(read.csv(), text)).toEqual(cells.map(([a, b]) => ({ a, b })));
    }),
    { seed: SEED },
  );
});

test.each([...";|\t"])("a title is noticed above rows that hold %j", async (separator) => {
  const text = `Title\na${separator}b\n1${separator}2\n`;
  await expect(valuesOf(read.csv(), text)).rejects.toThrow("the first row has one field");
});
