import { type ByteRange, type Context, defineJob, emitEach, param, t, withParams } from "howdah";
import { checkField, checkSeparator, Fields, type Ranked, separatorParam } from "./shared/fields.ts";
import { emitHeader, headerParam, headerType, readHeader } from "./shared/header.ts";
import { bytesOf, exactLines, exactOutput, fieldLines, textOf } from "./shared/lines.ts";

const description = `Sort lines by their bytes, as LC_ALL=C sort does, or by a field

  howdah run sort --field 2 --numeric --reverse counts/ ranked`;

const params = {
  field: param.integer({ optional: true, description: "Sort by this field, from 1, and then by the whole line" }),
  separator: separatorParam,
  header: headerParam,
  numeric: param.boolean({ description: "Compare numbers: the field, or else the first word" }),
  reverse: param.boolean({ description: "Greatest first" }),
};

export default withParams({ description, params }, ({ field, separator, header, numeric, reverse }) => {
  checkField("--field", field);
  checkSeparator(separator);
  const inOrder = { value: t.null, totalOrder: true, needsReduce: true, outputKey: t.rawText, output: exactOutput };
  const byLine = field === undefined && !numeric;
  if (byLine && !header) {
    if (!reverse) return defineJob({ ...inOrder, input: exactLines, key: t.rawText, map: emitEach.line(null) });
    return defineJob({
      ...inOrder,
      input: exactLines,
      key: t.desc(t.rawText),
      map: (_offset, line, ctx) => ctx.emit(bytesOf(line), null),
    });
  }

  const ranked = t.struct({ rank: t.text, line: t.rawText });
  return defineJob({
    ...inOrder,
    input: fieldLines,
    key: t.optional(reverse ? t.desc(ranked) : ranked),
    value: headerType(header),
    map: class {
      #fields: Fields | undefined;

      map(offset: number, line: ByteRange, ctx: Context<Ranked | null, string | null>): void {
        this.#fields ??= new Fields(separator, ctx.inputFiles, field === undefined && numeric ? " " : "\t");
        if (header && offset === 0) {
          ctx.emit(null, readHeader(ctx.file, line, this.#fields, field ?? 1));
          return;
        }
        const rank = byLine ? "" : this.#fields.rank(offset, textOf(line), field ?? 1, numeric);
        ctx.emit({ rank, line: bytesOf(line) }, null);
      }
    },
    reduce(ranked, copies, ctx) {
      if (ranked) for (const _copy of copies) ctx.emit(ranked.line, null);
      else emitHeader(copies, ctx);
    },
    outputValue: t.null,
    parallelReduce: true,
  });
});
