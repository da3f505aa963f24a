// Calls that must not give half a result, or one that only looks right.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { runInMemory, UsageError } from "howdah";
import { describe, expect, test } from "vitest";
import wordcount from "../../examples/wordcount.ts";
import { folderWith, howdah, jobFile, partsOf } from "../support/command.ts";

describe.each(["--reducers 0", "-D mapreduce.job.reduces=0", "-D mapred.reduce.tasks=0", "--conf site.xml"])(
  "%s",
  (flags) => {
    const site =
      "<configuration><property><name>mapreduce.job.reduces</name><value>0</value></property></configuration>";
    const runIn = (cwd, call) => howdah(cwd, `run ${call} out ${flags}`.split(" "));
    const FILES = { "in.csv": "n\n2\n1\n", "site.xml": site };

    test.each([
      "aggregate --agg sum:n in.csv",
      "top in.csv",
      "sort in.csv",
      "distinct in.csv",
      "inverted-index in.csv",
      "join in.csv in.csv",
    ])("is refused by %s", (call) => {
      const cwd = folderWith(FILES);
      expect(runIn(cwd, call)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("no result without a reducer"),
      });
      expect(existsSync(join(cwd, "out"))).toBe(false);
    });

    test("shows the map output of a job that allows it", () => {
      const cwd = folderWith(FILES);
      runIn(cwd, "wordcount in.csv");
      expect(partsOf(join(cwd, "out"))).toEqual({ "part-m-00000": "n\t1\n2\t1\n1\t1\n" });
    });
  },
);

test.each([
  ["--reducers 3", "0\n1\n2\n", "0,1\n1,1\n2,1\n"],
  ["--reducers 3", "2\n", "2,1\n"],
  ["--reducers 0 --split-size 2", "0\n1\n2\n", "0,1\n1,1\n2,1\n"],
  ["--reducers 3", "", ""],
])("write.csv prints one header with %s, for %j", (flags, input, rows) => {
  const job = jobFile("key: t.int, value: t.int, output: write.csv(), map: (_offset, line, ctx) => ctx.emit(+line, 1)");
  const { stdout } = howdah(folderWith({ in: input, "job.ts": job }), `run job.ts in - ${flags}`.split(" "));
  expect(stdout.replaceAll("\r", "")).toBe(`key,value\n${rows}`);
});

test.each([[["ab", "cd"]], [new Set(["ab"])], [[[0, "a", "b"]]], [[[0, "a"], null]], [7], [undefined]])(
  "runInMemory refuses %j, which is not pairs",
  (input) => expect(runInMemory(wordcount, input)).rejects.toThrow(UsageError),
);
