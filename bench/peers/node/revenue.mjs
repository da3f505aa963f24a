// For each country, how many of its users' events have a score, and their sum. The greatest sum comes first.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

const linesOf = (path) => createInterface({ input: createReadStream(path) });

const countries = new Map();
for await (const line of linesOf(process.argv[2])) {
  const [user, , country] = line.split(",");
  countries.set(user, country);
}
const totals = new Map();
for await (const line of linesOf(process.argv[3])) {
  const { user, score } = JSON.parse(line);
  const country = countries.get(`${user}`);
  if (score <= 0 || country === undefined) continue;
  const [orders, revenue] = totals.get(country) ?? [0, 0];
  totals.set(country, [orders + 1, revenue + score]);
}
const rows = [...totals].sort(([a, [, x]], [b, [, y]]) => y - x || (a < b ? -1 : 1));
process.stdout.write(rows.map((row) => `${row.flat()}\n`).join(""));
