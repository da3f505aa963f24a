// What the map side's table must not do to an aggregator of the job's own.
import { expect, test } from "vitest";
import { jobAt, runOnText } from "../../support/jobs.ts";

const adding = (type) =>
  `agg.define({ state: ${type}, result: ${type}, start: (v) => v, add: (s, v) => s + v, merge: (a, b) => a + b, finish: (s) => s })`;

test("a state that outgrows its type fails the job, even if map catches errors", async () => {
  const job = jobAt(`key: t.text, value: t.int, reduce: ${adding("t.int")},
    map(_offset, _line, ctx) {
      for (const [key, value] of [["a", 2e9], ["a", 2e9], ...Array(30_000).fill(["b", 1]), ["a", -2e9]]) {
        try { ctx.emit(key, value); } catch {}
      }
    }`);
  await expect(runOnText(job, "x\n", { workers: 1, memory: "8m" })).rejects.toThrow(/4000000000.*t\.int/s);
});

test.each([4, 1000])(
  "keys that are equal in other bytes fold in input order, at a split size of %i",
  async (splitSize) => {
    const caseless = `class Word {
    constructor(public text = "") {}
    write(out) { out.writeText(this.text); }
    readFields(input) { this.text = input.readText(); }
    toString() { return this.text; }
    compareTo(other) { return t.text.compare(this.text.toLowerCase(), other.text.toLowerCase()); }
    hashCode() { return t.text.hash(this.text.toLowerCase()); }
  }`;
    const spec = `key: t.writable(Word), value: t.text, reduce: ${adding("t.text")},
    map: (_offset, line, ctx) => ctx.emit(new Word(line[0]), line[2])`;
    expect((await runOnText(jobAt(spec, caseless), "a 1\nA 2\na 3\n", { splitSize })).text).toBe("a\t123\n");
  },
);
