// What a run's figures call for. Each rule keeps quiet about a run too small for it to matter.

import { preview } from "../../errors.ts";
import { formatDuration, formatSize, MiB } from "../../sizes.ts";
import { SKIPPED_FILE } from "../../storage/committer.ts";
import { some } from "../html.ts";
import { greatest, partitionsOf, percent, spanSeconds, sum, tasksOf } from "./figures.ts";
import { nameOf, sectionsOf } from "./loops.ts";
import { needsOneReducer, onlyMakesParts, type Run, type Step, shuffleOf, stepReadBy } from "./steps.ts";

export interface Advice {
  readonly title: string;
  readonly text: string;
}

type Rule = (step: Step, run: Run) => Advice | undefined;

const MANY_RECORDS = 10_000;
const NOTICEABLE_SECONDS = 1;

/** Even an idle task takes seconds to start its JVMs. */
const NOTICEABLE_YARN_SECONDS = 30;

/** A reducer with this many times the others' mean holds the run up. */
const SKEW = 3;

export const RECORD_KEYS_ADVICE = "To see the keys themselves, run the job again with --record-keys.";

const BROADCAST =
  "If the right side is small, give the join { broadcast: true }. If not, join that key's records apart.";

/** What to do about one heavy key, by the operation of a flow that shuffles it. */
const FLOW_REMEDIES = new Map([
  ...["join", "leftJoin", "semiJoin", "antiJoin"].map((name) => [name, BROADCAST] as const),
  ["fullJoin", "Filter that key's records out before the join, and handle them apart."],
  [
    "flatMapGroups",
    "Use aggregate in place of flatMapGroups, or spread the key over several and group their results again.",
  ],
  ["sortBy", "Add a second part to the key, so that fewer records tie."],
  ["distinct", "Use groupBy and count in place of distinct, since they combine equal keys before the shuffle."],
]);

function oneKeyRemedy(step: Step, key: string | undefined): string {
  const way =
    FLOW_REMEDIES.get(shuffleOf(step) ?? "") ??
    "Combine its values, or spread it over several keys and merge their results in a second step.";
  const remedy = `makes most of that, and one key cannot be shared. ${way}`;
  return key === undefined ? `The heaviest key ${remedy} ${RECORD_KEYS_ADVICE}` : `The key ${preview(key)} ${remedy}`;
}

/** --reducers does not reach such a step. */
const isPassedThrough = ({ node }: Step): boolean => node.reduceOperations?.[0] === "through";

const SMALLER_SPLITS = "Each reducer takes the records of whole map tasks, so try a smaller --split-size.";

function spreadingRemedy(step: Step): string {
  if (shuffleOf(step)) return "Try another number of --reducers.";
  const where = isPassedThrough(step) ? ", in the job that the flow goes through" : "";
  return `Try another number of reducers, a partition function that spreads the keys, or totalOrder${where}.`;
}

const skew: Rule = (step) => {
  const partitions = partitionsOf(step);
  const total = sum(partitions, ({ records }) => records);
  const most = greatest(partitions, ({ records }) => records);
  if (partitions.length < 2 || most < MANY_RECORDS || most < (SKEW * (total - most)) / (partitions.length - 1)) return;
  const { index } = partitions.find(({ records }) => records === most)!;
  const [heaviest] = step.heavyKeys;
  // After a combiner, how often map emitted a key says little of what its reducer got.
  const oneKey = heaviest && !step.combines && heaviest.records > most / 2;
  const remedy = onlyMakesParts(step)
    ? SMALLER_SPLITS
    : oneKey
      ? oneKeyRemedy(step, heaviest.key)
      : spreadingRemedy(step);
  return {
    title: "The reducers are skewed",
    text: `Reducer ${index} got ${percent(most, total)} of the records. ${remedy}`,
  };
};

const singleReducer: Rule = (step, { runner, settings, seconds }) => {
  const tasks = tasksOf(step, "reduce");
  const alone = spanSeconds(tasks);
  const onYarn = runner === "yarn";
  const least = Math.max(onYarn ? NOTICEABLE_YARN_SECONDS : NOTICEABLE_SECONDS, seconds / 3);
  if (tasks.length !== 1 || (!onYarn && settings.workers < 2) || alone < least) return;
  if (needsOneReducer(step)) return;
  const more = onYarn ? "more --reducers" : `--reducers ${settings.workers}`;
  const onePart = step.reduce === "code" && !onYarn ? ", or parallelReduce for one part" : "";
  const way = isPassedThrough(step) ? "more reducers in the job that the flow goes through" : more;
  const remedy = shuffleOf(step) ? `Try ${more}.` : `Unless it has to see every key, try ${way}${onePart}.`;
  return {
    title: "One reducer is the bottleneck",
    text: `It worked alone for ${formatDuration(alone)}, ${percent(alone, seconds)} of the run. ${remedy}`,
  };
};

const unsplittable: Rule = (step, { runner, settings, steps }) => {
  const maps = tasksOf(step, "map");
  const total = sum(maps, ({ inputBytes }) => inputBytes);
  // A node runs many tasks at once, so it has no fair share to measure a task by.
  const share = runner === "yarn" ? 0 : total / settings.workers;
  // The last split of any file may be a little over the size.
  const least = Math.max(1.25 * settings.splitBytes, 1.25 * share, MiB);
  const task = maps.find(({ input, inputBytes }) => input?.whole && input.splits === 1 && inputBytes > least);
  if (!task) return;
  const earlier = steps.find(({ node }) => node.number === stepReadBy(step, task));
  // No setting divides such a step's results.
  if (earlier && (needsOneReducer(earlier) || (earlier.node.mapOperations && earlier.reducers === 0))) return;
  const remedy =
    runner !== "yarn"
      ? "A compressed file, text that is not UTF-8 and some formats are read whole. Store it as plain UTF-8, or as " +
        "several files."
      : !earlier
        ? "On a cluster only uncompressed lines of UTF-8 are split. Store it as several files."
        : `On a cluster each part of a step goes to one task. ${
            shuffleOf(earlier) ? "Raise --reducers" : `Give step ${earlier.node.number} more reducers`
          }.`;
  return {
    title: "A file could not be split",
    text: `One task read all ${formatSize(task.inputBytes)} of ${task.input!.file}. ${remedy}`,
  };
};

/** A few spills for each task cost little, since one merge reads them all. */
const MANY_SPILLS = 8;

const littleMemory: Rule = (step, { settings }) => {
  const { spills, intermediateMerges } = step.shuffle;
  const maps = tasksOf(step, "map").length;
  if (spills <= maps * (intermediateMerges > 0 ? 1 : MANY_SPILLS)) return;
  const merges = intermediateMerges > 0 ? `, and ${some(intermediateMerges, "extra merge")} went through the disk` : "";
  return {
    title: "There was too little memory",
    text:
      `${some(maps, "map task")} spilled a sort buffer of ${formatSize(settings.bufferBytes)} ` +
      `${some(spills, "time")}${merges}. Raise --memory, and mapreduce.task.io.sort.mb if it is set.`,
  };
};

const idleCombiner: Rule = ({ reduce, records }) => {
  const { COMBINE_INPUT_RECORDS: before, COMBINE_OUTPUT_RECORDS: after } = records;
  if (reduce === "aggregator" || before < MANY_RECORDS || after < 0.9 * before) return;
  return {
    title: "The combiner saves little",
    text: `It passed on ${percent(after, before)} of its pairs, and costs a pass over them all. Try the job without it.`,
  };
};

const retries: Rule = ({ tasks }) => {
  const failed = sum(tasks, ({ attempts }) => Math.max(attempts.length - 1, 0));
  if (failed === 0) return;
  return {
    title: "Some attempts failed",
    text: `${some(failed, "attempt")} had to be made again. The output is whole, but the cause may come back.`,
  };
};

const badRecords: Rule = ({ skipped }) => {
  if (skipped === 0) return;
  return {
    title: "Records were set aside",
    text: `The results leave out ${some(skipped, "record")}. See ${SKIPPED_FILE}.`,
  };
};

const RULES = [skew, singleReducer, unsplittable, littleMemory, idleCombiner, retries, badRecords];

/** The rounds of a loop share each piece of advice, which has the figures of the first that earns it. */
export function adviceOn(run: Run): Advice[] {
  return sectionsOf(run.steps)
    .flat()
    .flatMap((repeats) =>
      RULES.flatMap((rule) => {
        const steps = repeats.filter((step) => rule(step, run));
        if (steps.length === 0) return [];
        const { title, text } = rule(steps[0]!, run)!;
        return {
          title: run.steps.length > 1 ? `${title} in ${nameOf(steps)}` : title,
          text: steps.length > 1 ? `${text} These figures are of ${nameOf(steps.slice(0, 1))}.` : text,
        };
      }),
    );
}
