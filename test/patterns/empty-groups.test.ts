import { expect, test } from "vitest";
import { runBuiltIn } from "./support.ts";

test.each([
  ["a.csv", "city,n\nLeeds,1\n,2\n-3,8\n,4\n"],
  ["a.jsonl", '{"city":"Leeds","n":1}\n{"n":2}\n{"city":-3,"n":8}\n{"city":null,"n":4}\n'],
])("the groups of aggregate add up to the whole of %s", async (name, rows) => {
  const { text } = await runBuiltIn("aggregate", { [name]: rows }, { by: "city", agg: "count,sum:n" });
  expect(text).toBe("\t2\t6\n-3\t1\t8\nLeeds\t1\t1\n");
});
