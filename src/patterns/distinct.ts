import { agg, defineJob, emitEach, t } from "howdah";
import { exactLines, exactOutput } from "./shared/lines.ts";

export default defineJob({
  description: `Keep one of each line, sorted, as LC_ALL=C sort -u does

  howdah run distinct addresses/ unique`,
  input: exactLines,
  key: t.rawText,
  value: t.null,
  map: emitEach.line(null),
  output: exactOutput,
  totalOrder: true,
  // As an aggregator, it drops repeats before the shuffle and leaves the lines as bytes.
  needsReduce: true,
  reduce: agg.min(),
});
