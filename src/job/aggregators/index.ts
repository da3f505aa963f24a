/** Reducers that are their own combiners. */
export * as agg from "./agg.ts";
export type { Aggregator, Always, Fold, OrMissing, ResultRule, SameAsValue } from "./aggregator.ts";
