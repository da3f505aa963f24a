// The median id of each score. Ids rise through the file.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

const scores = [];
for await (const line of createInterface({ input: createReadStream(process.argv[2]) })) {
  const [id, , , score] = line.split(",");
  if (id === "id") continue;
  scores[score] ??= [];
  scores[score].push(Number(id));
}
for (const [score, ids] of scores.entries()) {
  if (ids) console.log(`${score}\t${(ids[(ids.length - 1) >> 1] + ids[ids.length >> 1]) / 2}`);
}
