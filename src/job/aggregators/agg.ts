// The members of `agg`.
export { all } from "./all.ts";
export { count, countPresent } from "./count.ts";
export { define } from "./define.ts";
export { countDistinct } from "./distinct.ts";
export { max, min } from "./extremes.ts";
export { field } from "./field.ts";
export { approxDistinct } from "./hyper-log-log.ts";
export { mean } from "./mean.ts";
export { median, quantile, quantiles } from "./quantiles.ts";
export { sum } from "./sum.ts";
export { bottom, top } from "./top.ts";
export { stddev, variance } from "./variance.ts";
