// Runs the properties of the kernels and the shuffle on many more cases: npm run fuzz -- [--seed N] [--times N]
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";

const { seed, times } = parseArgs({
  options: { seed: { type: "string", default: `${randomInt(2 ** 31)}` }, times: { type: "string", default: "30" } },
}).values;
if (!/^\d+$/.test(seed) || !/^[1-9]\d*$/.test(times)) {
  console.error("--seed must be a whole number, and --times a whole number from 1 up.");
  process.exit(2);
}

const again = `To run these cases again: npm run fuzz -- --seed ${seed} --times ${times}`;
console.log(again);
const { status } = spawnSync(
  process.execPath,
  ["node_modules/vitest/vitest.mjs", "run", "--reporter=verbose", "--testTimeout=0", "test/kernels", "test/shuffle"],
  { stdio: "inherit", env: { ...process.env, FUZZ_SEED: seed, FUZZ_TIMES: times } },
);
console.log(again);
process.exitCode = status ?? 1;
