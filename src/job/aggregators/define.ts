import { preview, UsageError } from "../../errors.ts";
import { anyValue } from "../../types/dynamic.ts";
import { isType } from "../../types/type.ts";
import type { Aggregator, Fold, OrMissing } from "./aggregator.ts";
import { type AnyFold, ofPresent } from "./missing.ts";

/** A fold whose state and result may go without types, if they are values that a flow's records can be. */
export type OwnFold<V, S, R> = Omit<Fold<V, S, R>, "state" | "result"> &
  Partial<Pick<Fold<V, S, R>, "state" | "result">>;

/** Makes an aggregator of your own. Like the others, it never sees a missing value. */
export function define<V, S, R>(given: OwnFold<V, S, R>): Aggregator<V | null, OrMissing<R>> {
  const fold = given as Fold<V, S, R>;
  const { state = anyValue, result = anyValue } = given ?? {};
  check(Object.create(fold ?? null, { state: { value: state }, result: { value: result } }));
  return ofPresent((type): AnyFold => {
    // The folds of `agg.all` share each value. Ours never change one, but this fold may.
    const own = (value: unknown): V => (typeof value === "object" ? type.copy(value) : value) as V;
    return {
      state,
      result,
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
