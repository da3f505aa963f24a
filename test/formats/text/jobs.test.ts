// The formats inside whole runs.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { run } from "howdah";
import { expect, test } from "vitest";
import { folderWith, howdah, jobFile, partsOf, ROOT } from "../../support/command.ts";

const SUM = jobFile(`
  input: read.csv(), key: t.text, value: t.long, reduce: agg.sum(), output: write.csv({ columns: ["of", "total"] }),
  map(_offset, row, ctx) { ctx.emit("rows", 1); ctx.emit("n", Number(row.n)); }`);

async function outputOf(job, folder, inputs, options = {}) {
  const output = join(folderWith(), "out");
  const result = await run(job, { input: inputs.map((name) => join(folder, name)), output, workers: 1, ...options });
  return { ...result, text: Object.values(partsOf(output)).join("") };
}

test("a header is skipped once in each file, not in each split", async () => {
  const folder = folderWith({ "job.ts": SUM, "a.csv": "n\n1\n2\n3\n", "b.csv": "n\n1\n2\n3\n" });
  const { text, mapTasks } = await outputOf(join(folder, "job.ts"), folder, ["a.csv", "b.csv"], { splitSize: 4 });
  expect([text, mapTasks]).toEqual(["of,total\nn,12\nrows,6\n", 4]);
});

test("each file has its own separator and order of columns, compressed or not", async () => {
  const folder = folderWith({ "job.ts": SUM, "a.CSV.GZ": gzipSync("\ufeffn;m\r\n1;5\r\n"), "b.tsv": "m\tn\n7\t2\n" });
  expect((await outputOf(join(folder, "job.ts"), folder, ["a.CSV.GZ", "b.tsv"])).text).toBe("of,total\nn,3\nrows,2\n");
});

test("the command names file, line and option, and the option works as it is printed", () => {
  const folder = folderWith({ "job.ts": SUM, "in.csv": "Report\nn,m\n1,2\n" });
  const failed = howdah(folder, ["run", "job.ts", "in.csv", "-"]);
  expect(failed).toMatchObject({ status: 1, stdout: "" });
  expect(failed.stderr).toMatch(/-D howdah.csv.skipLines=N[\s\S]*in.csv, line 1/);
  const passed = howdah(folder, ["run", "job.ts", "in.csv", "-", "-D", "howdah.csv.skipLines=1"]);
  expect(passed.stdout).toBe("of,total\nn,1\nrows,1\n");
});

test("read.nLines gives each task its lines", async () => {
  const job = jobFile(
    "input: read.nLines(2), key: t.int, value: t.text, map: (_, line, ctx) => ctx.emit(ctx.task.index, line)",
  );
  const folder = folderWith({ "job.ts": job, "in.txt": "a\nb\nc\n", "in.gz": gzipSync("d\ne\nf\n") });
  const { text } = await outputOf(join(folder, "job.ts"), folder, ["in.txt", "in.gz"]);
  expect(text).toBe("0\ta\n0\tb\n1\tc\n2\td\n2\te\n3\tf\n");
});

test("write.null writes nothing and still counts", async () => {
  const folder = folderWith({
    "job.ts": jobFile("key: t.long, value: t.text, output: write.null()"),
    "in.txt": "a\nb\n",
  });
  const { text, records } = await outputOf(join(folder, "job.ts"), folder, ["in.txt"]);
  expect([text, records.REDUCE_OUTPUT_RECORDS]).toEqual(["", 2]);
});

test("the example input format gives the same records at any split size", async () => {
  const job = join(ROOT, "examples/fasta-input.ts");
  const folder = folderWith({ "in.fasta": readFileSync(join(ROOT, "examples/data/genes.fasta")) });
  for (const splitSize of [1, 7, 40, 1000]) {
    const { text } = await outputOf(job, folder, ["in.fasta"], { splitSize });
    expect(text).toBe("alpha\t8\t6\nbeta made-up sequence\t15\t8\ngamma\t8\t2\n");
  }
});

test("the example output format writes a table", async () => {
  const folder = folderWith({ "in.txt": "b a|<i> b\n" });
  const { text } = await outputOf(join(ROOT, "examples/markdown-output.ts"), folder, ["in.txt"]);
  expect(text).toBe("| Word | Count |\n| --- | --- |\n| a\\|\\<i\\> | 1 |\n| b | 2 |\n");
});
