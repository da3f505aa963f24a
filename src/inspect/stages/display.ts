// How the data of a step is shown. A flow's steps carry more than the user's keys and records, and that is left out.
import { ValueError } from "../../errors.ts";
import type { Batch } from "../../job/input-format.ts";
import type { OutputTypes } from "../../job/output-format.ts";
import { taggedType } from "../../joins/tagging.ts";
import type { Source, StepPlan } from "../../task/plan.ts";
import { nothing } from "../../types/constants.ts";
import { anyValue } from "../../types/dynamic.ts";
import { anyKey } from "../../types/dynamic-keys.ts";
import type { Type } from "../../types/type.ts";
import { shown, shownInList, shownUntyped } from "../format.ts";
import { isPlanned, shuffleOf } from "./flow-steps.ts";

type Types = OutputTypes<unknown, unknown>;

/** Types that are only for printing. */
export interface Display extends Types {
  /** Prints a key as reduce would call it: with `groupBy`, the fields of its group. */
  readonly group: Type<unknown>;
  /** Of the values that `InspectedRun.walk` gives. */
  readonly sent: Type<unknown>;
  /** One of those among others. */
  listed(value: unknown): string;
}

function printing<T>(type: Type<unknown>, pick: (value: T) => unknown): Type<unknown> {
  return { ...anyValue, print: (value, printer) => type.print(pick(value as T), printer) };
}

/** A count sends no value. Each pair stands for one record. */
const ONE = printing(anyValue, () => 1);

const NO_KEY: Type<unknown> = { ...nothing, print() {} };

/** Between a flow's steps a record may hold what JSON cannot, such as NaN. */
function lenient(type: Type<unknown>): Type<unknown> {
  const print: Type<unknown>["print"] = (value, printer) => {
    try {
      type.print(value, printer);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      // The copy refuses what a run would.
      printer.text(shownUntyped(type.copy(value)));
    }
  };
  return { ...type, print };
}

const RECORD = lenient(anyValue);

const firstOf = (type: Type<unknown>): Type<unknown> => printing(type, ([first]: unknown[]) => first);

function ownDisplay(plan: StepPlan): Partial<Display> {
  const { spec, group } = plan;
  const shuffle = shuffleOf(plan);
  if (shuffle === undefined) return { key: NO_KEY, value: RECORD };
  const value = spec.value === nothing ? ONE : RECORD;
  if (spec.key === nothing) return { value, group: printing(anyValue, () => "all") };
  if (shuffle === "write" || shuffle === "to") return { value, key: printing(anyValue, (task) => `task ${task}`) };
  if (spec.leadingInput) return { value: taggedType(RECORD, RECORD) as Type<unknown> };
  if (shuffle !== "flatMapGroups") return { value };
  // Each value is first in a list. With sortBy, each key is the group's key and then the value's.
  return { value: firstOf(RECORD), ...(group && { group: firstOf(anyKey) }) };
}

export function displayOf(plan: StepPlan): Display {
  const own = isPlanned(plan) ? ownDisplay(plan) : {};
  const { key = plan.spec.key, value = plan.spec.value, group = plan.group ?? key } = own;
  const sent = plan.fold ? (isPlanned(plan) ? lenient(plan.fold.result) : plan.fold.result) : value;
  return { key, value, group, sent, listed: (each) => (sent === ONE ? "1" : shownInList(sent, each)) };
}

/** The types to show a step's results with. Between a flow's steps, a key only tells where the record came from. */
export function resultTypes(plan: StepPlan, types: Types): Types {
  return isPlanned(plan) ? { key: NO_KEY, value: RECORD } : types;
}

/** A record's key, unless it is one of a flow's, and its value. Only some formats say what types they give. */
export function shownRecord(
  plans: readonly StepPlan[],
  plan: StepPlan,
  { input, from }: Source,
  { key, value }: Batch<unknown, unknown>,
): [value: string] | [key: string, value: string] {
  const side = (type: Type<unknown> | undefined, given: unknown): string =>
    type ? shown(type, given) : shownUntyped(given);
  const isStored = typeof from === "number" && isPlanned(plans[from]!);
  const text = side(isStored ? RECORD : input.types?.value, value);
  const hasKey = !isPlanned(plan) || (typeof from === "number" && !isStored);
  return hasKey ? [side(input.types?.key, key), text] : [text];
}
