import { UsageError } from "../../errors.ts";
import { anyValue } from "../../types/dynamic.ts";
import { type StructOptions, struct } from "../../types/struct.ts";
import type { Aggregator, Fold, Result, ResultRule } from "./aggregator.ts";
import { cellsOf, joinedCells, withCells } from "./cells.ts";
import { feedOf, joinedFeeds, withFeed } from "./feeds.ts";
import { checkAggregator, inPart } from "./field.ts";
import type { AnyFold } from "./missing.ts";
import { arrayBytes } from "./state-bytes.ts";

type Parts = Readonly<Record<string, Aggregator<never>>>;

/** What every part accepts. */
type Accepted<P extends Parts> = P[keyof P] extends Aggregator<infer V> ? V : never;

type Results<P extends Parts, V> = {
  -readonly [Name in keyof P]: P[Name] extends Aggregator<never, infer Rule> ? Result<Rule, V> : never;
} & {};

export interface AllOf<P extends Parts> extends ResultRule {
  readonly result: Results<P, this["value"]>;
}

/** The state is an array of the parts' states. It is made at its full length, since `push` would leave 16 spare slots. */
function together(
  names: readonly string[],
  folds: readonly AnyFold[],
  options: StructOptions | undefined,
): Fold<unknown, unknown[], Record<string, unknown>> {
  const count = folds.length;
  const sizes = folds.map((fold) => fold.stateBytes);
  return {
    state: {
      write(states, out) {
        for (let i = 0; i < count; i++) folds[i]!.state.write(states[i], out);
      },
      read(input) {
        const states = new Array<unknown>(count);
        for (let i = 0; i < count; i++) states[i] = folds[i]!.state.read(input);
        return states;
      },
    },
    result: struct(Object.fromEntries(names.map((name, i) => [name, folds[i]!.result])), options),
    stateBytes: sizes.every((size) => size !== undefined) ? arrayBytes(sizes) : undefined,
    start(value) {
      const states = new Array<unknown>(count);
      for (let i = 0; i < count; i++) states[i] = folds[i]!.start(value);
      return states;
    },
    add(states, value) {
      for (let i = 0; i < count; i++) states[i] = folds[i]!.add(states[i], value);
      return states;
    },
    merge(states, others, scratch) {
      for (let i = 0; i < count; i++) states[i] = folds[i]!.merge(states[i], others[i], scratch);
      return states;
    },
    finish(states) {
      const row: Record<string, unknown> = {};
      for (let i = 0; i < count; i++) row[names[i]!] = folds[i]!.finish(states[i]);
      return row;
    },
  };
}

/** Several aggregators in one pass. The result is a struct with a field for each, in the order written. */
export function all<P extends Parts>(parts: P, options?: StructOptions): NoInfer<Aggregator<Accepted<P>, AllOf<P>>> {
  const names = Object.keys(parts ?? {});
  if (names.length === 0 || Array.isArray(parts)) {
    throw new UsageError("agg.all() takes aggregators by name, as in { least: agg.min(), most: agg.max() }");
  }
  const label = (name: string): string => `"${name}" of agg.all()`;
  for (const name of names) checkAggregator(label(name), parts[name]);
  return {
    foldOf(type) {
      const folds = names.map((name) => inPart(label(name), () => parts[name]!.foldOf(type)));
      const cells = folds.map(cellsOf);
      const joined = cells.every((part) => part !== undefined)
        ? joinedCells(cells, options?.separator ?? "\t", type === anyValue ? names : undefined)
        : undefined;
      const feeds = folds.map(feedOf);
      const feed = feeds.every((part) => part !== undefined) ? joinedFeeds(feeds) : undefined;
      return withFeed(withCells(together(names, folds, options), joined), feed);
    },
  };
}
