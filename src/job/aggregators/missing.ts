// A missing value of `t.optional` is no value, as in SQL. Folds are written for present values, and adapted here.
import { anyValue } from "../../types/dynamic.ts";
import type { Type } from "../../types/type.ts";
import { desc, optional } from "../../types/wrappers.ts";
import type { Aggregator, Fold, ResultRule } from "./aggregator.ts";
import { cellsOf, cellsOfPresent, withCells } from "./cells.ts";
import { anyPresent, byFamily } from "./dynamic.ts";
import { feedOf, feedOfPresent, withFeed } from "./feeds.ts";
import { boxed } from "./state-bytes.ts";

export type AnyFold = Fold<unknown, unknown, unknown>;

/** The state of a run of values that were all missing. */
const NONE = Symbol("none");

/** The type of the values that are not missing: `type` itself, if none can be. */
export function presentType(type: Type<unknown>): Type<unknown> {
  if (type === anyValue) return anyPresent;
  const { shape } = type;
  if (shape.kind === "optional") return presentType(shape.item);
  if (shape.kind !== "desc") return type;
  const item = presentType(shape.item);
  return item === shape.item ? type : desc(item);
}

/** An aggregator that passes over missing values. A group of nothing else gives `ofNone()`, or a missing result. */
export function ofPresent<V, Rule extends ResultRule>(
  foldOf: (type: Type<unknown>) => AnyFold,
  ofNone?: () => unknown,
): Aggregator<V, Rule> {
  return {
    foldOf(type) {
      const present = presentType(type);
      return present === type ? foldOf(type) : skippingMissing(foldOf(present), ofNone);
    },
  };
}

/** `ofPresent` for an aggregator that does arithmetic, and so has a fold for each kind of number. */
export function ofPresentNumbers<V, Rule extends ResultRule>(
  name: string,
  foldOf: (type: Type<unknown>) => AnyFold,
): Aggregator<V, Rule> {
  return ofPresent((type) => (type === anyPresent ? byFamily(name, foldOf) : foldOf(type)));
}

/** Only a flow gives undefined: as the one value of a dataset that has none. */
const isMissing = (value: unknown): boolean => value === null || value === undefined;

function skippingMissing(fold: AnyFold, ofNone: (() => unknown) | undefined): AnyFold {
  const cells = cellsOf(fold);
  const skipping: AnyFold = {
    state: {
      write(state, out) {
        out.byte(state === NONE ? 0 : 1);
        if (state !== NONE) fold.state.write(state, out);
      },
      read: (input) => (input.byte() === 0 ? NONE : fold.state.read(input)),
    },
    result: ofNone || fold.result.shape.kind === "optional" ? fold.result : optional(fold.result),
    stateBytes: fold.stateBytes && boxed(fold.stateBytes),
    start: (value) => (isMissing(value) ? NONE : fold.start(value)),
    add(state, value) {
      if (value === null) return state;
      return state === NONE ? fold.start(value) : fold.add(state, value);
    },
    merge(earlier, later, scratch) {
      if (later === NONE) return earlier;
      return earlier === NONE ? later : fold.merge(earlier, later, scratch);
    },
    finish: (state) => (state === NONE ? (ofNone?.() ?? null) : fold.finish(state)),
  };
  if (cells) return withCells(skipping, cellsOfPresent(cells, NONE));
  const feed = feedOf(fold);
  return withFeed(skipping, feed && feedOfPresent(feed, NONE));
}
