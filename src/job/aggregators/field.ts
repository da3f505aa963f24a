import { preview, UsageError } from "../../errors.ts";
import { anyValue } from "../../types/dynamic.ts";
import type { Type } from "../../types/type.ts";
import { optional } from "../../types/wrappers.ts";
import { type Aggregator, isAggregator, type Result, type ResultRule } from "./aggregator.ts";
import { type CellSource, cellsOf, withCells } from "./cells.ts";
import { anyPresent } from "./dynamic.ts";
import { feedOf, withFeed } from "./feeds.ts";
import { type AnyFold, presentType } from "./missing.ts";
import { ascending } from "./numeric.ts";

type FieldValue<V, Name extends string> = V extends { readonly [_ in Name]: infer F } ? F : null;

export interface OfField<Name extends string, Rule extends ResultRule> extends ResultRule {
  readonly result: Result<Rule, FieldValue<this["value"], Name>>;
}

/** The type of a struct's field, or a UsageError. */
export function fieldType(aggregator: string, type: Type<unknown>, name: string): Type<unknown> {
  if (type === anyPresent) return anyValue;
  const { shape } = ascending(type);
  const found = shape.kind === "struct" ? shape.fields.find(([field]) => field === name) : undefined;
  if (found) return found[1];
  throw new UsageError(
    `agg.${aggregator}() needs a struct with the field ${preview(name)}, but the values are ${type.name}`,
  );
}

/** Runs `action`, and says in a UsageError which part of a larger aggregator it is about. */
export function inPart<T>(part: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${part}: ${error.message}`) : error;
  }
}

export function checkAggregator(part: string, value: unknown): void {
  if (!isAggregator(value))
    throw new UsageError(`${part} needs an aggregator, such as agg.sum(), not ${preview(value)}`);
}

/** Applies an aggregator to one field of a struct. Every field of a missing struct is missing. */
export function field<Name extends string, V, Rule extends ResultRule>(
  name: Name,
  aggregator: Aggregator<V, Rule>,
): NoInfer<Aggregator<{ readonly [_ in Name]: V } | null, OfField<Name, Rule>>> {
  const part = `agg.field(${JSON.stringify(name)})`;
  checkAggregator(part, aggregator);
  const pick = (row: unknown): unknown =>
    row === null || row === undefined ? row : ((row as Record<string, unknown>)[name] ?? null);
  return {
    foldOf(type) {
      const struct = presentType(type);
      const own = fieldType("field", struct, name);
      const fold = inPart(part, () => aggregator.foldOf(struct === type || own === anyValue ? own : optional(own)));
      const [cells, feed] = [cellsOf(fold), feedOf(fold)];
      const within = (sources: readonly CellSource[]): CellSource[] =>
        sources.map(({ step, path }) => ({ step, path: [name, ...path] }));
      const picking: AnyFold = {
        ...fold,
        start: (row) => fold.start(pick(row)),
        add: (state, row) => fold.add(state, pick(row)),
      };
      return withCells(
        withFeed(picking, feed && { ...feed, sources: within(feed.sources) }),
        cells && {
          ...cells,
          sources: within(cells.sources),
          fits: cells.fits && ((row) => cells.fits!(pick(row))),
          write: (row, out) => cells.write(pick(row), out),
        },
      );
    },
  };
}
