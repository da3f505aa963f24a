import { defineJob, param, type Type, t, withParams } from "howdah";
import { frozen, listOf, queryOf } from "./aggregate/query.ts";
import { FORMATS } from "./aggregate/records.ts";
import { type Row, tableFormat } from "./aggregate/table.ts";
import { parseDecimal, sortable } from "./shared/decimal.ts";
import { escaped } from "./shared/escapes.ts";
import { totalsParam } from "./shared/totals.ts";

const description = `Group the rows of CSV, TSV, JSON Lines or XML, and count, sum or average each group

  howdah run aggregate --by UserId --agg min:CreationDate,max:CreationDate,count Comments.xml -`;

const params = {
  by: param.string({ optional: true, description: "The columns that make a group, between commas (default: none)" }),
  agg: param.string({
    default: "count",
    description:
      "A list of count and NAME:COLUMN, with count, distinct, sum, mean, min, max, median, p95, stddev, variance",
  }),
  format: param.choice(FORMATS, { optional: true, description: "Of the input (default: by each file's suffix)" }),
  element: param.string({ default: "row", description: "The XML element that is a row" }),
  decimal: param.choice(["point", "comma"], { optional: true, description: "How to read 1,234" }),
  dateOrder: param.choice(["dmy", "mdy"], { optional: true, description: "How to read 03/04/2020" }),
  missing: param.string({ optional: true, description: "Cells that count as empty, such as NA,null" }),
  sparse: param.boolean({ description: "Let a file lack a column" }),
  totals: totalsParam,
};

interface Label {
  rank: string;
  text: string;
}

/**
 * An empty cell comes first: like SQL's NULL it makes a group, so that the groups add up to the whole. Then come
 * numbers, by size, and then text. Each keeps its spelling, so 7 and 007 are neighbours.
 */
function labelOf(text: string | null): Label {
  if (text === null) return { rank: "", text: "" };
  const number = parseDecimal(text);
  return { rank: number ? sortable(number) : "~", text };
}

const label: Type<Label> = {
  ...t.struct({ rank: t.text, text: t.text }),
  print: ({ text }, printer) => printer.text(escaped(text)),
};

export default withParams({ description, params }, ({ by, agg, missing, ...options }) => {
  const query = queryOf(by, agg);
  const names = query.columns.map(({ name }) => name);
  const counters = names.map((name, i) => names.indexOf(name) === i && `Empty cells in ${name}`);
  const grouped = query.by.length > 0;
  return defineJob({
    input: tableFormat(query, { ...options, missing: listOf(missing?.toLowerCase()) }),
    key: (grouped ? t.list(label, { separator: "\t" }) : t.null) as Type<Label[] | null>,
    value: frozen<Row["cells"]>(),
    map(_offset, row, ctx) {
      if (row === "totals") return ctx.counter("aggregate", "Rows of totals").add();
      const { group, cells } = row;
      const absent = group.indexOf(null);
      if (absent >= 0) ctx.counter("aggregate", `Rows without ${query.by[absent]}`).add();
      for (const [i, counter] of counters.entries()) {
        if (counter && cells[i] === null) ctx.counter("aggregate", counter).add();
      }
      return ctx.emit(grouped ? group.map(labelOf) : null, cells);
    },
    totalOrder: true,
    needsReduce: true,
    reduce: query.aggregator,
  });
});
