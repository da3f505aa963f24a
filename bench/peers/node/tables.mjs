// The first and last time of each user, and a count, from the benchmark's CSV files, its XML or its nested JSON.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

const users = new Map();
for await (const line of createInterface({ input: createReadStream(process.argv[2]) })) {
  const { at, by } = line.startsWith("{") ? JSON.parse(line).meta : {};
  // No other line of CSV starts with two numbers.
  const match = /^"?\d+"?,"?(\d+)"?,"?([^",]+)/.exec(line) ?? /^ *<row .* user="(\d+)" at="([^"]+)/.exec(line);
  const [, user = by?.user, time = at] = match ?? [];
  if (user === undefined) continue;
  const [first = time, last = time, count = 0] = users.get(Number(user)) ?? [];
  users.set(Number(user), [[time, first].sort()[0], [time, last].sort()[1], count + 1]);
}
const rows = [...users].sort(([a], [b]) => a - b);
process.stdout.write(rows.map((row) => `${row.flat().join("\t")}\n`).join(""));
