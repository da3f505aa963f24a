import { describe, expect, test } from "vitest";
import { folderWith, howdah } from "../support/command.ts";
import { DIVISIONS, randomFrom, runBuiltIn, textOf } from "./support.ts";

const resultOf = async (...call) => (await runBuiltIn(...call)).text;

function commandIn(files) {
  const cwd = folderWith(files);
  return (line) => {
    const { stdout, stderr, status } = howdah(cwd, ["run", ...line.split(" "), "--quiet"]);
    return status === 0 ? stdout : `${status}: ${stdout}${stderr}`;
  };
}

describe.each(DIVISIONS)("divided as %j, rows stay whole under their header", (division) => {
  const random = randomFrom(15);
  const NOTES = ["plain", '"zebra\napple"', '"say ""hi"", ok"', '"é\r\n\r\nx" ', ""];
  const rows = Array.from({ length: 300 }, (_, id) => {
    const [city, price] = [["Oslo", "Ås", "Os"][random(3)], random(9) * 1000 + id - 4000];
    const note = NOTES[random(NOTES.length)];
    return { id, city, price, note, text: `${id},${random(2) ? city : `"${city}"`},${note},${price}\r` };
  });
  const table = (some) => textOf(["id,city,note,Price\r", ...some.map(({ text }) => text)]);
  const files = { "a.csv": table(rows.slice(0, 200)), "b.csv": `${table(rows.slice(200))}\r\n` };
  const byPrice = rows.toSorted((a, b) => a.price - b.price);
  const byBytes = rows.toSorted((a, b) => (a.text < b.text ? -1 : 1));
  const byCity = byPrice.toSorted((a, b) => Buffer.compare(Buffer.from(a.city), Buffer.from(b.city)));

  test.each([
    ["sort", {}, byBytes],
    ["sort", { field: "price", numeric: true }, byPrice],
    ["sort", { field: 4, numeric: true, reverse: true }, byPrice.toReversed()],
    ["sort", { field: "city,price:n" }, byCity],
    ["top", { field: "price", count: 4 }, byPrice.toReversed().slice(0, 4)],
    ["sample", { fraction: 1 }, rows],
    ["sample", { fraction: 0 }, []],
  ])("in %s with %j", async (job, params, expected) => {
    expect(await resultOf(job, files, params, division)).toBe(table(expected));
  });

  test("in distinct, whatever their endings", async () => {
    const again = { ...files, "c.csv": table(rows.slice(0, 50)).slice(0, -2) };
    expect(await resultOf("distinct", again, {}, division)).toBe(table(byBytes));
  });

  test("in a join of CSV with TSV on two fields", async () => {
    const some = rows.filter(({ id }) => id % 3 === 0);
    const right = textOf(["tag\tcity\tid", ...some.map(({ id, city }) => `a,"${id}\t${city}\t${id}`)]);
    const sides = { "left.csv": table(rows), "right.tsv": right };
    const expected = rows
      .toSorted((a, b) => (`${a.id}` < `${b.id}` ? -1 : 1))
      .map(({ id, city, note, price }) => `${id},${city},${note},${price},${id % 3 ? "" : `"a,""${id}"`}`);
    expect(await resultOf("join", sides, { kind: "left", field: "id,city" }, division)).toBe(
      textOf(["id,city,note,Price,tag", ...expected]),
    );
  });
});

test("semicolons and a blank last line are read as aggregate reads them", async () => {
  const files = { "a.csv": "city;n\nRome;7\nOslo;10\n\n" };
  expect(await resultOf("sort", files)).toBe("city;n\nOslo;10\nRome;7\n");
  expect(await resultOf("top", files, { field: 2, count: 1 })).toBe("city;n\nOslo;10\n");
});

test.each(["sort", "distinct", "sample --fraction 1"])("%s asks about a .csv file of nothing but text", (job) => {
  const run = commandIn({ "a.csv": "name,city\nAnn,Oslo\n" });
  expect(run(`${job} a.csv -`)).toMatch(/^2: howdah: .*--header or --no-header/);
  expect(run(`${job} --header a.csv -`)).toBe("name,city\nAnn,Oslo\n");
  const asData = job.startsWith("sample") ? "name,city\nAnn,Oslo\n" : "Ann,Oslo\nname,city\n";
  expect(run(`${job} --no-header a.csv -`)).toBe(asData);
  expect(run(`${job} --format lines a.csv -`)).toBe(asData);
});

test("a name tells of a header, in a file of any name; a missing value does not", async () => {
  expect(await resultOf("sort", { a: "name,city\nBo,Oslo\nAnn,Rome\n" }, { field: "name" })).toBe(
    "name,city\nAnn,Rome\nBo,Oslo\n",
  );
  expect(await resultOf("sort", { "a.csv": "3,NA\n1,5\n2,6\n" })).toBe("1,5\n2,6\n3,NA\n");
  await expect(resultOf("sort", { "a.csv": "id,n\n1,5\n" }, { field: "m" })).rejects.toThrow(
    /no column "m".*"id", "n"/,
  );
});

test("a title as wide as the header is not taken for it", async () => {
  const files = { "a.csv": "Sales, March\nid,n\n1,5\n" };
  for (const params of [{}, { header: true }]) {
    await expect(resultOf("sort", files, params)).rejects.toThrow("howdah.csv.skipLines=1");
    expect(await resultOf("sort", files, params, { conf: { "howdah.csv.skipLines": "1" } })).toBe("id,n\n1,5\n");
  }
});

test.each([
  ["inner", "id,city\n1,Leeds,\n", "id,city,n\n1,Leeds,5\n"],
  ["left", "id,city\n2,York\n", "id,city,n\n2,York,\n"],
  ["full", "id,city,zip\n2,York,7\n", "id,city,zip,n\n1,,,5\n2,York,7,\n"],
])("a %s join has rows as wide as its header", async (kind, left, expected) => {
  expect(await resultOf("join", { "l.csv": left, "r.csv": "id,n\n1,5\n" }, { kind, header: true })).toBe(expected);
});

test("a separator can be typed as \\001", () => {
  const run = commandIn({ a: "a\x012\nb\x011\n", "b.csv": "k\x01n\na\x012\nb\x011\n" });
  expect(run("sort --separator \\001 --field 2 a -")).toBe("b\x011\na\x012\n");
  expect(run("top --separator \\001 --field n --count 1 b.csv -")).toBe("k\x01n\na\x012\n");
});

test("later parts continue the first", () => {
  const lines = Array.from({ length: 200 }, (_, i) => `k${100 + i},${i}`);
  const run = commandIn({ "a.csv": textOf(["k,n", ...lines.toReversed()]) });
  expect(run("sort --header --reducers 2 a.csv out")).toBe("");
  expect(run("aggregate --format csv --agg count,sum:n out -")).toBe(`200\t${199 * 100}\n`);
  expect(run("sort --field n --numeric out -")).toBe(textOf(["k,n", ...lines]));
  expect(run("distinct --header out -")).toBe(textOf(["k,n", ...lines]));
});

test("parts with headers of their own keep them", async () => {
  const files = { "part-00000.csv": "k,n\n1,5\n", "part-00001.csv": "n,k\n7,2\n" };
  expect(await resultOf("aggregate", files, { agg: "count,sum:n" })).toBe("2\t12\n");
});
