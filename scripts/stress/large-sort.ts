// Ten times the input must take no more memory, and little more than ten times as long.
import { howdahRun, shell } from "../../bench/commands.ts";
import { Inputs } from "../../bench/inputs.ts";
import { measure, type Sample } from "../../bench/measure.ts";
import type { Settings } from "./part.ts";

/** Both peaks allow 142 MB above `--memory`, for Node and two threads. */
const FULL = { mebibytes: 5120, memory: "256m", peakMB: 410, smallRounds: 3 };
const SHORT = { mebibytes: 240, memory: "32m", peakMB: 176, smallRounds: 1 };
const MAX_TIMES_AS_LONG = 13;

async function sort(mebibytes: number, memory: string): Promise<Sample> {
  const { path } = new Inputs(1).tera(mebibytes);
  const command = howdahRun("sort", path, "--memory", memory, "--workers", "2");
  const sample = await measure(command, { name: "Howdah", command, answer: shell('sort "$1"', path) });
  const figures = `${sample.seconds.toFixed(1)} s, peak ${Math.round(sample.peakMB)} MB`;
  console.log(`  ${mebibytes} MiB with --memory ${memory}: ${figures}, same bytes as GNU sort`);
  return sample;
}

export async function largeSort({ short }: Settings): Promise<void> {
  const { mebibytes, memory, peakMB, smallRounds } = short ? SHORT : FULL;
  const small: Sample[] = [];
  while (small.length < smallRounds) small.push(await sort(mebibytes / 10, memory));
  const large = await sort(mebibytes, memory);
  const median = small.map(({ seconds }) => seconds).sort((a, b) => a - b)[smallRounds >> 1]!;
  const times = large.seconds / median;
  console.log(`  Ten times the input took ${times.toFixed(1)} times as long`);
  if ([...small, large].some((sample) => sample.peakMB >= peakMB))
    throw new Error(`the peak must be under ${peakMB} MB`);
  if (!short && times > MAX_TIMES_AS_LONG) throw new Error(`it may take ${MAX_TIMES_AS_LONG} times as long`);
}
