import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, howdah, partsOf } from "../support/command.ts";

function stream(args, files = {}) {
  const folder = folderWith({ in: "a\t1\nb\t2\n", ...files });
  const result = howdah(folder, ["streaming", "-input", "in", "-output", "out", ...args]);
  expect(result.status, result.stderr).toBe(0);
  return { ...result, parts: Object.values(partsOf(join(folder, "out"))) };
}

const combining = (combiner, reducers) => ["-mapper", "cat", "-combiner", combiner, "-numReduceTasks", reducers];

test("a combiner that changes its key gives Hadoop's parts, and a warning even with --quiet", () => {
  const { parts, stderr } = stream([...combining("tr ab k", "2"), "--quiet"]);
  expect(parts).toEqual(["k\t1\n", "k\t2\n"]);
  expect(stderr).toMatch(/^howdah: warning: the combiner changed keys.*several parts.*\n$/);
});

test.each([
  combining("tr ab k", "1"),
  combining("cat", "2"),
  [...combining("sed 's/\\t/.x&/'", "2"), "-partitioner", "KeyFieldBasedPartitioner"].concat(
    "-Dmapreduce.partition.keypartitioner.options=-k1.1,1.1",
  ),
])("there is no warning if each key is with its reducer (%#)", (...args) => {
  expect(stream([...args, "--quiet"]).stderr).toBe("");
});

test("a setting that is too long for the environment is named", () => {
  const property = (name, length) => `<property><name>${name}</name><value>${"x".repeat(length)}</value></property>`;
  const site = `<configuration>${property("my.long", 127 * 1024 + 1)}${property("my.short", 127 * 1024)}</configuration>`;
  const args = ["-conf", "site.xml", "-mapper", "sh -c 'env | grep -o ^my_[a-z]*'"];
  const { parts, stderr } = stream(args, { "site.xml": site });
  expect(parts).toEqual(["my_short\t\n"]);
  expect(stderr).toMatch(/Programs run without the setting: my\.long +1\n.*my\.long is over 127 KiB.*-files/s);
  expect(stderr).not.toContain("my.short");
});
