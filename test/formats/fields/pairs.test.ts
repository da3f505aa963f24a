// The kernels make the pairs of a job that maps with emitEach.row. Nothing that the job gives may show it.
import { expect, test } from "vitest";
import { randomFrom, textOf } from "../../patterns/support.ts";
import { folderWith } from "../../support/command.ts";
import { jobAt, runOn, TINY_BUFFERS } from "../../support/jobs.ts";

const IMPORT = 'import { emitEach } from "howdah";';
const PLACES = 12;

function decimalText(units, places = PLACES) {
  const digits = `${units < 0n ? -units : units}`.padStart(places + 1, "0");
  return `${units < 0n ? "-" : ""}${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, "");
}

const isoOf = (ms) => new Date(Number(ms)).toISOString();
const microsText = (micros) =>
  isoOf(micros / 1000n).replace("Z", `${`${micros % 1000n}`.padStart(3, "0").replace(/0+$/, "")}Z`);

/** Each value is a bigint. Those of the group 0 are often too wide for cells. */
const VALUES = {
  decimal: {
    text: decimalText,
    draw: (random, wide) => BigInt(random(2e6) - 1e6) * 10n ** BigInt(wide ? random(26) : 3 + random(12)),
  },
  long: { text: String, draw: (random, wide) => BigInt(random(2001) - 1000) * (wide ? 10n ** 11n : 1n) },
  date: { text: isoOf, draw: (random) => BigInt(random(2e9) - 1e9) * 4001n },
  timestamp: { text: microsText, draw: (random, wide) => BigInt(random(2e9)) * (wide ? 3_000_001n : 1_000_000n) },
};

/** Keys as they are spelt and as they print, in their order. */
const KEYS = {
  label: ["t.label", ["", "-3", "0", "1.5", "007", "7", "10", "1234567890123456", "1a", "a", "a b", "é", "東"]],
  text: ["t.text", ["", "10", "7", "a", "a\0b", 'a"b', "sixteen letters and more", "é"]],
  long: ["t.long", ["-9007199254740991", "-1", "0", "7", "4294967296"]],
  int: ["t.int", ["-2147483648", "-1", "0", "2147483647"]],
  date: ["t.date", ["1969-12-31T23:59:59.999Z", "2020-02-29T00:00:00.000Z"]],
  struct: ["t.text", ["", "a", "a\0b", "ab"]],
};

const DIVIDED = { reducers: 3, splitSize: 3001, conf: TINY_BUFFERS };
const CASES = Object.keys(VALUES).flatMap((value, i) =>
  Object.keys(KEYS).map((key, j) => [value, key, (i + j) % 2 ? "csv" : "jsonl", j % 3 !== 1, 7 * i + j + 1]),
);

test.each(CASES)("t.%s by a %s, from %s, optional: %s", async (kind, keyKind, format, optional, seed) => {
  const random = randomFrom(seed * 7919);
  const { text, draw } = VALUES[kind];
  const [keyType, keys] = KEYS[keyKind];
  const rows = Array.from({ length: 700 }, () => {
    const group = random(keys.length);
    return { group, value: optional && (group === 1 || random(5) === 0) ? null : draw(random, group === 0) };
  });
  const cells = rows.map(({ group, value }) => ({ id: 1, k: keys[group], v: value === null ? null : text(value) }));
  const lines =
    format === "csv"
      ? ["id,k,v", ...cells.map(({ k, v }) => `1,"${k.replaceAll('"', '""')}",${v ?? ""}`)]
      : cells.map((row) => JSON.stringify(row));
  const input = folderWith({ in: textOf(lines) });

  const value = optional ? `t.optional(t.${kind})` : `t.${kind}`;
  const sums = kind === "decimal" || kind === "long";
  const isStruct = keyKind === "struct";
  const jobOf = (map, hasMean = false) =>
    jobAt(
      `input: read.${format}({ fields: { id: t.label, k: ${keyType}, v: { type: ${value}, counter: ["table", "Empty"] } } }),
      key: ${isStruct ? `t.struct({ k: ${keyType}, id: t.label })` : keyType},
      value: ${value},
      map: ${map},
      reduce: agg.all({
        n: agg.count(), present: agg.countPresent(), min: agg.min(), max: agg.max(),
        ${sums ? "sum: agg.sum()," : ""} ${hasMean ? "mean: agg.mean()" : ""}
      })`,
      IMPORT,
    );
  const byKernels = `emitEach.row(${isStruct ? "undefined" : '"k"'}, "v")`;
  const byHand = `(_offset, row, ctx) => ctx.emit(${isStruct ? "row" : "row.k"}, row.v)`;

  const expected = keys.map((key, group) => {
    const all = rows.filter((row) => row.group === group);
    const values = all.flatMap((row) => row.value ?? []).sort((a, b) => Number(a - b));
    const results = [values[0], values.at(-1), ...(sums ? [values.reduce((a, b) => a + b, 0n)] : [])];
    const printed = results.map((result) => (values.length > 0 ? text(result) : ""));
    return [key, ...(isStruct ? [1] : []), all.length, values.length, ...printed].join("\t");
  });
  expect((await runOn(jobOf(byKernels), input)).text).toBe(textOf(expected));

  const seen = ({ files, counters, records }) => {
    const { MAP_INPUT_RECORDS, MAP_OUTPUT_RECORDS, REDUCE_INPUT_GROUPS, REDUCE_OUTPUT_RECORDS } = records;
    expect([MAP_INPUT_RECORDS, MAP_OUTPUT_RECORDS]).toEqual([rows.length, rows.length]);
    expect(counters.table?.Empty ?? 0).toBe(rows.filter((row) => row.value === null).length);
    return { files, counters, REDUCE_INPUT_GROUPS, REDUCE_OUTPUT_RECORDS };
  };
  const divided = await runOn(jobOf(byKernels, true), input, DIVIDED);
  expect(seen(divided)).toEqual(seen(await runOn(jobOf(byHand, true), input, DIVIDED)));
  const withoutMeans = divided.text.replace(/\t[^\t\n]*$/gm, "");
  expect(withoutMeans.split("\n").sort()).toEqual(["", ...expected].sort());
});

test("sums and means of decimals stay exact once their cells pass 2^53", async () => {
  const input = folderWith({ in: textOf(["k,v", ...new Array(500).fill("a,999999999999999\na,0.5")]) });
  const job = jobAt(
    `input: read.csv({ fields: { k: t.text, v: t.decimal } }),
    key: t.text,
    value: t.decimal,
    map: emitEach.row("k", "v"),
    reduce: agg.all({ sum: agg.sum(), mean: agg.mean() })`,
    IMPORT,
  );
  for (const division of [{}, DIVIDED]) {
    expect((await runOn(job, input, division)).text).toBe("a\t499999999999999750\t499999999999999.75\n");
  }
});
