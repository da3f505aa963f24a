import { read } from "howdah";
import { expect, test } from "vitest";
import { everySize, valuesOf } from "./reading.ts";

const documentWith = (declarations, rows = "<row/>") => `<!DOCTYPE r [${declarations}]><r>${rows}</r>`;

test("default attributes are added at every split size", async () => {
  const input = documentWith(
    `<!-- <!ATTLIST row no CDATA "x"> --><!ATTLIST row id ID #IMPLIED n CDATA "5" kind (a|b) #FIXED 'a'>
     <!ATTLIST row n CDATA "6" id CDATA "x"><!ATTLIST é f NOTATION (g | h) "g" to CDATA "é &amp; >">`,
    '<row n="1"/><row><é/></row>',
  );
  // As Python's xml.etree gives them.
  const expected = [
    [{ n: "1", kind: "a" }],
    [
      { n: "5", kind: "a" },
      { f: "g", to: "é & >" },
    ],
  ];
  for (const splitSize of everySize(input)) {
    const rows = await valuesOf(read.xml("row"), input, { splitSize });
    expect(rows.map((row) => [row, ...row.children].map(({ attributes }) => attributes))).toEqual(expected);
  }
});

test("documents that were joined must agree on their defaults", async () => {
  const [five, six] = [5, 6].map((n) => documentWith(`<!ATTLIST row n CDATA "${n}">`));
  expect(await valuesOf(read.xml("row"), five + five)).toMatchObject(Array(2).fill({ attributes: { n: "5" } }));
  await expect(valuesOf(read.xml("row"), five + six)).rejects.toThrow("its own file");
});

test.each([
  [101, "over 100 default attributes"],
  [40_000, "over 1 MiB"],
])("%i defaults are refused", async (count, message) => {
  const declarations = Array.from({ length: count }, (_, i) => `<!ATTLIST row a${i} CDATA "">`).join("");
  await expect(valuesOf(read.xml("row"), documentWith(declarations))).rejects.toThrow(message);
});
