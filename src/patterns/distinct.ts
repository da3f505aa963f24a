import { agg, defineJob, t } from "howdah";
import { emitLine, exactLines, exactOutput } from "./shared/lines.ts";

const nothing = (): null => null;

export default defineJob({
  description: `Keep one of each line, sorted, as LC_ALL=C sort -u does

  howdah run distinct addresses/ unique`,
  input: exactLines,
  key: t.rawText,
  value: t.null,
  map: emitLine,
  output: exactOutput,
  totalOrder: true,
  // As an aggregator, it drops repeats before the shuffle and leaves the lines as bytes.
  needsReduce: true,
  reduce: agg.define({
    state: t.null,
    stateBytes: 8,
    result: t.null,
    start: nothing,
    add: nothing,
    merge: nothing,
    finish: nothing,
  }),
});
