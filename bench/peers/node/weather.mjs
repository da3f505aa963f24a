// The least, mean and greatest temperature of each station, summed in tenths.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

const stations = new Map();
for await (const line of createInterface({ input: createReadStream(process.argv[2]) })) {
  const [station, temp] = line.split(",");
  if (temp === "temp") continue;
  const tenths = Math.round(temp * 10);
  const [least = tenths, most = tenths, sum = 0, count = 0] = stations.get(station) ?? [];
  stations.set(station, [Math.min(least, tenths), Math.max(most, tenths), sum + tenths, count + 1]);
}
for (const station of [...stations.keys()].sort()) {
  const [least, most, sum, count] = stations.get(station);
  console.log([station, (least / 10).toFixed(1), (sum / count / 10).toFixed(6), (most / 10).toFixed(1)].join("\t"));
}
