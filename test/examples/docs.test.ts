import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Configuration } from "howdah";
import { expect, test } from "vitest";
import { howdah, ROOT } from "../support/command.ts";
import { ANSWERS } from "./answers.ts";
import { CASES, commandOf, NEED_A_SERVER } from "./cases.ts";
import { excerpt } from "./excerpts.ts";

const cookbook = readFileSync(join(ROOT, "docs/cookbook.md"), "utf8");
const blocks = Array.from(cookbook.matchAll(/^(?:<!-- (.*) -->\n)?```(\w+)\n([\s\S]*?)^```$/gm), (match) => {
  const [, mark, language, text] = match;
  return { mark, language, text };
});

test("the cookbook's code is that of the examples", () => {
  const code = blocks.filter(({ language }) => language !== "console");
  expect(code).not.toEqual([]);
  for (const { mark, text } of code) {
    expect(mark, `a block has no mark:\n${text}`).toBeDefined();
    expect(text, mark).toBe(excerpt(mark));
  }
});

test("its commands are theirs, and print their answers", () => {
  const sessions = blocks.filter(({ language }) => language === "console");
  expect(sessions).not.toEqual([]);
  for (const { text } of sessions) {
    const [file] = /examples\/\S+/.exec(text);
    const command = commandOf(file);
    const printed = command.split(" ").includes("-") ? Object.values(ANSWERS[file]).join("") : "";
    expect(text).toBe(`$ ${command}\n${printed}`);
  }
});

test("it links to every example", () => {
  const files = [...CASES.map(({ job }) => job), ...NEED_A_SERVER];
  expect(files.filter((file) => !cookbook.includes(`](../${file})`))).toEqual([]);
});

test("the page on flows shows its example, with its answer and its plan", () => {
  const page = readFileSync(join(ROOT, "docs/flows.md"), "utf8");
  const file = "examples/items-by-country.ts";
  const fence = "```";
  expect(page).toContain(`${fence}ts\n${excerpt(file)}${fence}`);
  expect(page).toContain(`$ ${commandOf(file)}\n${Object.values(ANSWERS[file]).join("")}${fence}`);
  expect(page).toContain(`$ howdah explain ${file}\n${howdah(ROOT, ["explain", file]).stdout}${fence}`);
});

test("each old name on the configuration page is that key's", () => {
  const page = readFileSync(join(ROOT, "docs/configuration.md"), "utf8");
  const rows = [...page.matchAll(/^\| `([\w.]+)` +\| `([\w.]+)` +\|.*\|.*\|$/gm)];
  expect(rows).not.toEqual([]);
  for (const [, key, old] of rows) expect(new Configuration({ [old]: "x" }).settings()).toEqual({ [key]: "x" });
});
