// Installs the package as users do. It is built from a copy, since packing rebuilds dist/ and other tests run from it.
import { execSync } from "node:child_process";
import { cpSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folderWith, jobFile, partsOf, ROOT } from "./support/command.ts";
import { typeErrors } from "./support/tsc.ts";

const SLOW = { timeout: 600_000 };

/** `npm test` hands its own settings down, the folder to install into among them. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(local_)?prefix$/i.test(name)),
);
const shell = (cwd, line) => execSync(line, { cwd, env, encoding: "utf8", stdio: "pipe" });

function copyOfProject() {
  const copy = folderWith();
  const filter = (path) => !/^(\.git|\.cache|node_modules|dist|test)$/.test(relative(ROOT, path));
  cpSync(ROOT, copy, { recursive: true, filter });
  return copy;
}

function expectToWork(dependency) {
  const lengths = (emitted) => `key: t.int, value: t.long, reduce: agg.sum(),
    map(_offset, line, ctx) { for (const word of line.split(" ")) ctx.emit(${emitted}, 1); }`;
  const app = folderWith({
    "package.json": '{ "private": true, "type": "module" }',
    "lengths.ts": jobFile(lengths("word.length")),
    "wrong.ts": jobFile(lengths("word")),
    "main.js": `import { run } from "howdah"; await run("lengths.ts", { input: process.argv[2], output: "-" });`,
  });
  shell(app, `npm install --prefer-offline --no-audit --no-fund "${dependency}"`);
  const words = "node_modules/howdah/examples/data/product-words.txt";

  shell(app, `npx --no howdah run wordcount ${words} out`);
  expect(partsOf(join(app, "out"))).toEqual({ "part-r-00000": "folder\t3\nnotebook\t4\npen\t4\n" });
  expect(shell(app, `npx --no howdah run lengths.ts ${words} -`)).toBe("3\t4\n6\t3\n8\t4\n");
  expect(shell(app, `node main.js ${words}`)).toBe("3\t4\n6\t3\n8\t4\n");
  expect(typeErrors(app)).toEqual([expect.stringMatching(/^wrong\.ts.*'string' is not assignable.*'number'/)]);
}

test("installed from npm pack", SLOW, () => {
  const copy = copyOfProject();
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"), "junction");
  shell(copy, "npm pack");
  rmSync(join(copy, "node_modules"));
  expectToWork(
    join(
      copy,
      readdirSync(copy).find((name) => name.endsWith(".tgz")),
    ),
  );
});

test("installed from a git URL", SLOW, () => {
  const copy = copyOfProject();
  shell(copy, "git init -q && git add -A");
  shell(copy, "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -q -m copy");
  expectToWork(`git+${pathToFileURL(copy)}`);
});

test("a build leaves the command executable, for a link that npm made earlier", () => {
  const printed = shell(ROOT, "dist/howdah.js run wordcount examples/data/product-words.txt - --quiet");
  expect(printed).toBe("folder\t3\nnotebook\t4\npen\t4\n");
});
