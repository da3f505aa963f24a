// stages, check and report on a pipeline with three named inputs.
import { expect, test } from "vitest";
import { inputArguments, SUITE } from "../executors/suite.ts";
import { folderWith } from "../support/command.ts";
import { printedBy } from "./support.ts";

const [SALES] = SUITE;
const CALL = [SALES.job, ...inputArguments(SALES)];
const FEW = {
  orders: '{"user":"u1","product":"pen","count":2}\n{"user":"u2","product":"pen","count":1}\n',
  users: "id,country\nu1,UK\n",
  products: "id,cents\npen,120\n",
};

test("stages shows each step, with the files and the results that it reads", () => {
  const cwd = folderWith(FEW);
  const stage = (name, step) => printedBy(cwd, "stages", name, ...CALL, "--step", step);
  expect(stage("splits", "1")).toMatch(/^0\torders\t.*\n1\tusers\t.*\n$/);
  expect(stage("splits", "2")).toMatch(/^0\t.*step1.*\n1\tproducts\t.*\n$/);
  expect(stage("reduce", "1")).toBe("pen\tUK\t2\n");
  expect(stage("map", "2")).toBe("pen\tleft\tUK\t2\npen\tright\t120\n");
  // Reduce is given a join's right side first, though its input comes second.
  expect(stage("shuffle", "2")).toBe("pen\t(right 120),(left UK 2)\n");
  expect(stage("partition", "2")).toBe("0\tpen\tright\t120\n0\tpen\tleft\tUK\t2\n");
  expect(stage("records", "3")).toBe("UK\t240\n");
  expect(printedBy(cwd, "stages", "all", ...CALL, "--step", "2", "--html", "-")).toMatch(/products.*120/s);
});

test.each(SUITE)("stages gives the output of $name, and check passes it", (each) => {
  const cwd = folderWith(each.inputs);
  const call = [each.job, ...inputArguments(each)];
  expect(printedBy(cwd, "stages", "reduce", ...call)).toBe(each.parts.join(""));
  expect(printedBy(cwd, "check", ...call)).toContain("The results do not depend on how the work was divided.");
});

test("report shows every step", () => {
  const cwd = folderWith(SALES.inputs);
  printedBy(cwd, "run", ...CALL, "out");
  const page = printedBy(cwd, "report", "out", "--html", "-");
  expect(new Set(page.match(/(map|reduce), step \d/g))).toEqual(
    new Set([1, 2, 3].flatMap((step) => [`map, step ${step}`, `reduce, step ${step}`])),
  );
});
