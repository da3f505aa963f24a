import { readFileSync } from "node:fs";
import { byteRanges } from "../../src/formats/splits.ts";
import { Configuration } from "../../src/job/configuration.ts";
import { inputFile } from "./support.ts";

export const made = (name) => readFileSync(new URL(`parquet-fixtures/${name}`, import.meta.url));

/** What generate.py puts in most files. */
export const ROWS = Array.from({ length: 60 }, (_, i) => ({
  id: i,
  big: 2n ** 62n + BigInt(i),
  name: i % 7 === 0 ? null : `née ${i % 5}`,
  half: i / 2,
  even: i % 2 === 0,
  tags: i % 9 === 0 ? null : [0n, 1n, 2n].slice(0, i % 4),
}));

/** Reads every split, and checks that rows are numbered from 1. */
export async function rowsOf(format, bytes, { splitSize = Infinity, name = "table", conf = {} } = {}) {
  const [file, settings] = [{ ...inputFile(bytes), name }, new Configuration(conf)];
  const rows = [];
  for (const split of await format.splits(file, byteRanges(bytes.length, splitSize), settings)) {
    for await (const batch of format.read(file, JSON.parse(JSON.stringify(split)), settings)) {
      while (batch.next()) if (rows.push(batch.value) !== batch.key) throw new Error(`row ${batch.key} is misplaced`);
    }
  }
  return rows;
}
