// Which types hold numbers, and how dates pass for them.

import { UsageError } from "../../errors.ts";
import type { Decimal } from "../../types/decimal.ts";
import type { Type } from "../../types/type.ts";
import type { Fold } from "./aggregator.ts";
import { anyNumber } from "./dynamic.ts";

export type Numeric = number | bigint;

export function isInteger({ shape: { kind } }: Type<unknown>): boolean {
  return kind === "int" || kind === "vint" || kind === "long" || kind === "vlong";
}

export function isFloating(type: Type<unknown>): boolean {
  return type.shape.kind === "float" || type.shape.kind === "double" || type === anyNumber;
}

export function isDecimal(type: Type<unknown>): type is Type<Decimal> {
  return type.shape.kind === "decimal" || type.shape.kind === "timestamp";
}

/** The type without `t.desc`, which means nothing to arithmetic. */
export function ascending(type: Type<unknown>): Type<unknown> {
  return type.shape.kind === "desc" ? ascending(type.shape.item) : type;
}

/** The type of the numbers that an aggregator is given, or a UsageError. */
export function numeric(aggregator: string, given: Type<unknown>, needs = "numbers"): Type<Numeric> {
  const type = ascending(given);
  if (isInteger(type) || isFloating(type) || type.shape.kind === "bigint") return type as Type<Numeric>;
  throw new UsageError(`agg.${aggregator}() needs ${needs}, but the values are ${given.name}`);
}

/** Folds dates as their milliseconds. */
export function overDates<S, R, D>(fold: Fold<number, S, R>, result: Type<D>, toDates: (of: R) => D): Fold<Date, S, D> {
  return {
    ...fold,
    result,
    start: (date) => fold.start(date.getTime()),
    add: (state, date) => fold.add(state, date.getTime()),
    finish: (state) => toDates(fold.finish(state)),
  };
}

export function nearestDate(milliseconds: number): Date {
  return new Date(Math.round(milliseconds));
}

/** What lies between values of `V`: a date between dates, and a number between numbers. */
export type Between<V> = V extends Date ? Date : V extends Decimal ? Decimal : V extends null ? null : number;
