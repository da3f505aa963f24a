// The same two Python programs under three drivers.
import { type Suite, target } from "../case.ts";
import { howdah, shell } from "../commands.ts";
import { GNU_SORT, gnuSort, hadoop, python } from "../peers/index.ts";
import { CORES, inProject, OUTPUT } from "../settings.ts";
import { WORDCOUNT } from "../workloads.ts";

const PIPELINE = "Shell pipeline";

export const streaming: Suite = {
  wordcount: {
    title: "Word count in Python, 64 MiB",
    plan(inputs) {
      const { path, bytes } = inputs.words(64);
      const programs = ["mapper", "reducer"].map((name) => inProject(`bench/peers/python/${name}.py`));
      const args = Object.entries({
        "-files": programs.join(","),
        "-input": path,
        "-output": OUTPUT,
        "-mapper": `${python()} mapper.py`,
        "-reducer": `${python()} reducer.py`,
        "-numReduceTasks": `${CORES}`,
      }).flat();
      const entrants = [
        { name: "Howdah", command: howdah("streaming", ...args), view: shell("sort") },
        gnuSort(shell(`"$1" "$3" < "$2" | ${GNU_SORT} | "$1" "$4"`, python(), path, ...programs), PIPELINE),
        hadoop("org.apache.hadoop.streaming.HadoopStreaming", args, shell("sort")),
      ];
      const targets = [target.faster("Howdah", "Hadoop", 1.5), target.faster("Howdah", PIPELINE, 1)];
      return { bytes, answer: WORDCOUNT.answer(path), entrants, targets };
    },
  },
};
