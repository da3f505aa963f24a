// Works out how the kernels can make a job's pairs from a table of rows: see kernels/layout.ts.

import type { Projection } from "../job/emit-each.ts";
import type { ColumnPlace, TypedTable } from "../job/input-format.ts";
import { CELL_ONE, KEY_ENDED_TEXT, KEY_INT, KEY_LABEL, KEY_LONG, KEY_TEXT } from "../kernels/layout.ts";
import { placeWords } from "../kernels/row-table.ts";
import type { RowSteps } from "../shuffle/collector.ts";
import { t } from "../types/index.ts";
import { separatorOf } from "../types/struct.ts";
import type { Type } from "../types/type.ts";
import type { StepPlan } from "./plan.ts";

const KEY_STEPS = new Map<Type<unknown>, number>([
  [t.text, KEY_ENDED_TEXT],
  [t.label, KEY_LABEL],
  [t.int, KEY_INT],
  [t.vint, KEY_INT],
  [t.long, KEY_LONG],
  [t.vlong, KEY_LONG],
  [t.date, KEY_LONG],
]);

function isSameType(a: Type<unknown>, b: Type<unknown>): boolean {
  return (
    a === b || (a.shape.kind === "optional" && b.shape.kind === "optional" && isSameType(a.shape.item, b.shape.item))
  );
}

/** The columns that make a key or a value, by the names of its fields. There are none unless their types are its own. */
function columnsOf(
  type: Type<unknown>,
  part: Projection["key"],
  { places }: TypedTable,
): Map<string | undefined, ColumnPlace> | undefined {
  if (part === null) return type === t.null ? new Map() : undefined;
  const { shape } = type;
  const fields =
    part !== undefined
      ? [[undefined, type] as const]
      : shape.kind === "struct" && separatorOf(type) !== undefined
        ? shape.fields
        : undefined;
  const found = fields?.map(([name, own]) => [name, places.get(name ?? part!), own] as const);
  if (!found?.every(([, place, own]) => place && isSameType(place.type, own))) return undefined;
  return new Map(found.map(([name, place]) => [name, place!]));
}

/** There are none if a pair needs JavaScript. */
export function rowSteps({ spec, fold }: StepPlan, projection: Projection, table: TypedTable): RowSteps | undefined {
  const keys = columnsOf(spec.key, projection.key, table);
  const values = columnsOf(spec.value, projection.value, table);
  const cells = fold?.cells ?? fold?.feed;
  if (!keys || !values || !cells) return undefined;
  const { codes, sources } = cells;
  const ofKey = [...keys.values()].flatMap(({ type, field, value }) => [
    spec.key === t.text ? KEY_TEXT : KEY_STEPS.get(type),
    field,
    value,
  ]);
  const ofCells = sources.flatMap(({ step, path }, i) => [
    step,
    codes[i],
    step === CELL_ONE ? 0 : values.get(path[0])?.value,
  ]);
  const words = [...ofKey, ...ofCells];
  if (!words.every((word) => word !== undefined)) return undefined;
  return { address: placeWords(table.arena, words), keyFields: keys.size, cells: codes.length };
}
