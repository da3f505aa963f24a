// Mappers drop the lines that cannot win, and one reducer takes the best of the rest. Any number of ties will fit.
import { type ByteRange, type Context, defineJob, param, t, UsageError, ValueError, withParams } from "howdah";
import { checkField, checkSeparator, Fields, type Ranked, separatorParam } from "./shared/fields.ts";
import { emitHeader, headerParam, headerType, readHeader } from "./shared/header.ts";
import { bytesOf, exactOutput, fieldLines, textOf } from "./shared/lines.ts";
import { TOTALS_ADVICE, totalsParam } from "./shared/totals.ts";

const description = `Keep the lines with the largest numbers, and all that tie for last place

  howdah run top --count 20 --field 2 counts/ -`;

const params = {
  count: param.integer({ default: 10, description: "How many places" }),
  field: param.integer({ optional: true, description: "The field with the number, from 1 (default: the first word)" }),
  separator: separatorParam,
  header: headerParam,
  totals: totalsParam,
};

/**
 * What a mapper holds is outside `--memory`, so these keep it to about a megabyte. A rank that is not held only lets
 * more lines through to the shuffle.
 */
const MAX_PLACES_HELD = 5000;
const LONGEST_RANK_HELD = 64;

/** A rank that `places` lines have reached. */
class Bar {
  #height = "";
  readonly #best: string[] = [];

  constructor(readonly places: number) {}

  admits(rank: string): boolean {
    const held = this.places <= MAX_PLACES_HELD && rank.length <= LONGEST_RANK_HELD;
    if (held && rank > this.#height && this.#best.push(rank) >= 2 * this.places) {
      this.#best.sort().splice(0, this.places);
      this.#height = this.#best[0]!;
    }
    return rank >= this.#height;
  }
}

export default withParams({ description, params }, ({ count, field, separator, header, totals }) => {
  if (count < 1) throw new UsageError(`--count must be at least 1, not ${count}`);
  checkField("--field", field);
  checkSeparator(separator);
  return defineJob({
    input: fieldLines,
    key: t.optional(t.struct({ rank: t.desc(t.text), line: t.rawText })),
    value: headerType(header),
    map: class {
      readonly #bar = new Bar(count);
      #fields: Fields | undefined;

      map(offset: number, line: ByteRange, ctx: Context<Ranked | null, string | null>): void {
        this.#fields ??= new Fields(separator, ctx.inputFiles, field === undefined ? " " : "\t");
        if (header && offset === 0) {
          ctx.emit(null, readHeader(ctx.file, line, this.#fields, field ?? 1));
          return;
        }
        const text = textOf(line);
        if (totals !== "keep" && this.#fields.areTotals(offset, text, ctx.file)) {
          if (!totals)
            throw new ValueError(`the line looks like totals, which would outrank the rest. ${TOTALS_ADVICE}`);
          ctx.counter("top", "Rows of totals").add();
          return;
        }
        const rank = this.#fields.rank(offset, text, field ?? 1, true);
        if (rank === "") ctx.counter("top", "Lines without a number").add();
        else if (this.#bar.admits(rank)) ctx.emit({ rank, line: bytesOf(line) }, null);
      }
    },
    partition: () => 0,
    needsReduce: true,
    reduce: class {
      #taken = 0;
      #lastRank = "";

      reduce(ranked: Ranked | null, copies: Iterable<string | null>, ctx: Context<Uint8Array, null>): void {
        if (!ranked) {
          emitHeader(copies, ctx);
        } else if (this.#taken < count || ranked.rank === this.#lastRank) {
          this.#lastRank = ranked.rank;
          for (const _copy of copies) {
            ctx.emit(ranked.line, null);
            this.#taken++;
          }
        }
      }
    },
    outputKey: t.rawText,
    outputValue: t.null,
    output: exactOutput,
  });
});
