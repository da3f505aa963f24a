import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inputArguments, SUITE } from "../executors/suite.ts";
import { folderWith, howdah } from "../support/command.ts";
import { flowFile, sharesFolder, TEXT } from "./flows.ts";
import { printedBy, recordIn } from "./support.ts";

/** The advice and the page's text, once `change` has had the record in `out`. */
function report(cwd, change = (_record) => {}) {
  const record = recordIn(join(cwd, "out"));
  change(record);
  writeFileSync(join(cwd, "out/.howdah/run.json"), JSON.stringify(record));
  const { status, stdout, stderr } = howdah(cwd, ["report", "out", "--html", "-"]);
  return { status, advice: stderr, text: stdout.replace(/.*<body>/s, "").replace(/(<[^>]*>|\s)+/g, " ") };
}

function ran(body, input, flags = [], before = "") {
  const cwd = folderWith({ "flow.ts": flowFile(body, before), in: input });
  printedBy(cwd, "run", "flow.ts", "in", "out", ...flags);
  return cwd;
}

test("the figures count each input once and every output, and steps keep their numbers after a loop", () => {
  const { cwd, call } = sharesFolder();
  printedBy(cwd, "run", ...call, "out");
  const { text, advice } = report(cwd, ({ steps }) => {
    for (const step of steps)
      if (step.node.reduceOperations?.[0] === "sortBy" || step === steps.at(-1)) step.skipped = 1;
  });
  expect(text).toContain("Input 32 B 5 records Output 45 B 6 records");
  for (const part of ["map, step 304", "The data in step 304", "map, step 6 ×99"]) expect(text).toContain(part);
  expect(text).not.toContain("step 204");
  expect(advice.match(/set aside in [^.]*/g)).toEqual(
    ["step 4", "steps 6, 8 … 202", "step 304"].map((each) => `set aside in ${each}`),
  );
});

test("one step with one input has no graph", () => {
  expect(report(ran("return source();", TEXT)).text).not.toContain("The job ");
});

test("inputs whose files the record cannot tell apart are counted together", () => {
  const flow = flowFile('return source("a").union(source("b")).union(source("a"));');
  const cwd = folderWith({ "flow.ts": flow, "a/1": "x\n", "a/2": "y\n", b: "z\n" });
  printedBy(cwd, "run", "flow.ts", "a=a", "b=b", "out");
  expect(report(cwd).text).toContain("Inputs a , b 3 records · 6 B");
});

test.each([1, 2])("a pipeline's record of version %i without nodes has a graph", (version) => {
  const [sales] = SUITE;
  const cwd = folderWith(sales.inputs);
  printedBy(cwd, "run", sales.job, ...inputArguments(sales), "out");
  expect(report(cwd).text).toMatch(
    /step 1 reads orders , users .* step 2 reads step 1, products .* step 3 reads step 2 .* Output/,
  );
  const { text } = report(cwd, (record) => {
    record.version = version;
    for (const step of record.steps) delete step.node;
  });
  expect(text).toMatch(/step 1 reads input .* step 2 reads step 1, input .* step 3 reads step 2 .* Output/);
});

test("a damaged node is refused", () => {
  const { status, advice } = report(ran("return source();", TEXT), ({ steps }) => steps[0].node.reads.push(null));
  expect([status, advice]).toEqual([2, expect.stringContaining("steps.0.node.reads.1 is missing or wrong")]);
});

test.each([
  ["groupBy((x) => x).count()", /bottleneck.*\. Try --reducers 4\.\n$/],
  ["sortBy((x) => x)", /bottleneck.*\. Try --reducers 4\.\n$/],
  ["map((x) => [x, 1]).through(job)", /bottleneck in step 2.* more reducers in the job that the flow goes through/],
  ...["count()", "aggregate(agg.max())", "toArray()", "top(1, (x) => x)", "take(1)"].map((each) => [each, /^$/]),
])("a slow lone reducer of %s gets only advice that can be followed", (operations, expected) => {
  const job = "const job = defineJob({ key: t.text, value: t.int, reduce: agg.sum() });";
  const { advice } = report(ran(`return source().${operations};`, TEXT, [], job), (record) => {
    record.steps.find(({ reducers }) => reducers > 0).tasks.at(-1).attempts = [
      { worker: 0, start: 2, end: 10, outcome: "done" },
    ];
    record.seconds = 10;
    record.settings.workers = 4;
  });
  expect(advice).toMatch(expected);
});

test.each([
  ["source().join(source().distinct().take(5), (x) => x, (x) => x)", "{ broadcast: true }"],
  ["source().groupBy((x) => x).flatMapGroups((x) => [x])", "Use aggregate in place of flatMapGroups"],
  ["source()", "a smaller --split-size"],
])("skew in %s gets a flow's remedy", (flow, remedy) => {
  const input = Array.from({ length: 20_000 }, (_, i) => `${i % 10 ? "hot" : i}\n`).join("");
  const { advice, text } = report(ran(`return ${flow};`, input, ["--reducers", "3"]));
  expect(advice).toContain(remedy);
  expect(text).not.toMatch(/combiner|partition function|totalOrder/i);
});
