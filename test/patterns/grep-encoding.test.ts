import { expect, test } from "vitest";
import { folderWith, howdah } from "../support/command.ts";
import { runBuiltIn } from "./support.ts";

const LATIN_1 = { menu: Buffer.from("tea\ncaf\xe9\n", "latin1") };

test.each(["café", "caf\\xe9", "caf\\u{e9}", "caf\\p{L}"])(
  "grep stops where %s could be missed, and finds it with --encoding",
  async (pattern) => {
    await expect(runBuiltIn("grep", LATIN_1, { pattern })).rejects.toThrow(/not UTF-8.*--encoding.*line 2/s);
    const command = ["run", "grep", "--pattern", pattern, "--encoding", "windows-1252", "menu", "-"];
    expect(howdah(folderWith(LATIN_1), command).stdout).toBe("café\n");
  },
);

test.each([
  ["an ASCII pattern", LATIN_1, "tea|C:\\\\users", 1],
  ["a line that matches all the same", LATIN_1, "thé|caf", 1],
  ["a line that holds U+FFFD itself", { menu: "caf\ufffd\n" }, "café", 0],
])("grep goes on with %s", async (_name, files, pattern, lines) => {
  expect((await runBuiltIn("grep", files, { pattern })).records.MAP_OUTPUT_RECORDS).toBe(lines);
});
