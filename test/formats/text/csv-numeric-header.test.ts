import { read } from "howdah";
import { expect, test } from "vitest";
import { folderWith, howdah, jobFile } from "../../support/command.ts";
import { valuesOf } from "./reading.ts";

test.each(["1,5\n2,6\n", '"1","5"\n"2","6"\n', "2024-01-31;-1,5\n2024-02-01;2\n", "1,,$3\n2,4,$5\n", "7\n8\n"])(
  "the first row of %j is not taken for a header",
  (input) => expect(valuesOf(read.csv(), input)).rejects.toThrow(/no header.*csv\.columns.*csv\.numericHeader/),
);

test.each([
  ["howdah.csv.columns=a,b", "3\n"],
  ["howdah.csv.numericHeader=true", "2\n"],
])("-D %s is a way on", (definition, count) => {
  const folder = folderWith({ "in.csv": "1,5\n2,6\n3,7\n" });
  expect(howdah(folder, ["run", "aggregate", "in.csv", "-", "-D", definition]).stdout).toBe(count);
});

test.each(["city,2024\nLeeds,1\n", ",2024\nLeeds,1\n"])("%j has a header", async (input) => {
  expect(await valuesOf(read.csv(), input)).toMatchObject([{ 2024: "1" }]);
});

test("numbers that write.csv was given as names come back", async () => {
  const job = jobFile(`key: t.int, value: t.int, output: write.csv({ columns: ["2023", "2024"] }),
    map(_offset, _line, ctx) { ctx.emit(1, 2); ctx.emit(2023, 2024); }`);
  const { stdout } = howdah(folderWith({ "job.ts": job, in: "a\n" }), ["run", "job.ts", "in", "-"]);
  expect(await valuesOf(read.csv(), stdout)).toEqual([
    { 2023: "1", 2024: "2" },
    { 2023: "2023", 2024: "2024" },
  ]);
});
