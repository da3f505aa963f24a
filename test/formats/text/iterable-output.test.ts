import { expect, test } from "vitest";
import { folderWith, howdah, jobFile } from "../../support/command.ts";

function runWith(format, type) {
  const job = jobFile(`key: t.text, value: t.int, outputValue: t.${type}(t.int), output: write.${format}(),
    map: (_, line, ctx) => ctx.emit("k", +line),
    reduce: (key, values, ctx) => ctx.emit(key, values)`);
  return howdah(folderWith({ "job.ts": job, in: "5\n7\n6\n" }), ["run", "job.ts", "in", "-"]);
}

test.each([
  ["jsonl", '{"key":"k","value":[5,7,6]}\n'],
  ["csv", 'key,value\nk,"[5,7,6]"\n'],
])("write.%s takes any iterable for t.iterable, and only an array for t.list", (format, expected) => {
  expect(runWith(format, "iterable").stdout).toBe(expected);
  expect(runWith(format, "list").stderr).toContain("it is not an array");
});
