// Flows of the cookbook on YARN, against the local runner. Each step is a Hadoop job, so they have few.
import { join } from "node:path";
import { expect, test } from "vitest";
import { csv, documents, jsonl, shop, site } from "../examples/flow-inputs.ts";
import { folderWith, ROOT } from "../support/command.ts";
import { filesIn, PATIENT, runJob } from "./support/runs.ts";

const { orders, users, products } = shop();

const FLOWS = [
  {
    example: "top-products.ts",
    files: { orders: jsonl(orders), users: csv(users), products: csv(products) },
    flags: [],
    steps: 4,
  },
  // It converges in the second of its hundred rounds.
  { example: "pagerank.ts", files: { site: jsonl(site()) }, flags: ["--tolerance", "4"], steps: 2 * 3 + 1 },
  { example: "tf-idf.ts", files: { documents: jsonl(documents()) }, flags: [], steps: 4 },
];

test.each(FLOWS)("$example gives the local runner's files", PATIENT, async ({ example, files, flags, steps }) => {
  const cwd = folderWith(files);
  const job = [join(ROOT, "examples", example), ...Object.keys(files), ...flags];
  const local = await runJob(cwd, [...job, "local"]);
  expect(local.steps).toHaveLength(steps);
  expect(local.outputBytes).toBeGreaterThan(0);

  const onYarn = await runJob(cwd, [...job, "yarn", "--runner", "yarn"]);
  expect(filesIn(join(cwd, "yarn"))).toEqual(filesIn(join(cwd, "local")));
  expect(onYarn.steps).toHaveLength(steps);
  expect(onYarn.counters).toEqual(local.counters);
});
