import { preview, UsageError } from "../../errors.ts";
import { isType } from "../../types/type.ts";
import type { Aggregator, Fold, OrMissing } from "./aggregator.ts";
import { type AnyFold, ofPresent } from "./missing.ts";

/** Makes an aggregator of your own. Like the others, it never sees a missing value. */
export function define<V, S, R>(fold: Fold<V, S, R>): Aggregator<V | null, OrMissing<R>> {
  check(fold);
  return ofPresent((type): AnyFold => {
    // The folds of `agg.all` share each value. Ours never change one, but this fold may.
    const own = (value: unknown): V => (typeof value === "object" ? type.copy(value) : value) as V;
    return {
      state: fold.state,
      result: fold.result,
      stateBytes: fold.stateBytes,
      start: (value) => fold.start(own(value)),
      add: (state: S, value) => fold.add(state, own(value)),
      merge: (earlier: S, later: S, scratch) => fold.merge(earlier, later, scratch),
      finish: (state: S) => fold.finish(state),
    };
  });
}

/** Job files are run without a type check. */
function check(fold: AnyFold): void {
  const refuse = (field: keyof AnyFold, expected: string): never => {
    throw new UsageError(`agg.define: "${field}" must be ${expected}, not ${preview(fold?.[field])}`);
  };
  if (typeof fold?.state?.write !== "function") refuse("state", "a type, such as t.long");
  if (!isType(fold.result)) refuse("result", "a type, such as t.long");
  for (const step of ["start", "add", "merge", "finish"] as const) {
    if (typeof fold[step] !== "function") refuse(step, "a function");
  }
}
