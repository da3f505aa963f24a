// Tells from its looks whether the first of some rows is a header.

import { isNumeric } from "./csv-quoting.ts";

type Rows = readonly (readonly string[])[];

/** These stand among numbers as often as above them. */
const NO_VALUE = /^\s*(?:n\/?a|nan|null|none|nil|\\N|#\S+|[-?.]*)\s*$/i;

const isFigure = (cell: string): boolean => isNumeric([cell.replace(/^\s*([-+]?)\./, "$10.")]);

function startsWithNames([first = [], ...rest]: Rows): boolean {
  return first.some((name, column) => {
    const below = rest.map((cells) => cells[column] ?? "").filter((cell) => !NO_VALUE.test(cell));
    return !NO_VALUE.test(name) && !isFigure(name) && 2 * below.filter(isFigure).length > below.length;
  });
}

function hasNamesInSecondRow([first = [], ...rest]: Rows): boolean {
  return startsWithNames(rest) && !rest[0]!.some(isFigure) && rest[0]!.length >= first.length;
}

/** True for text above a column of numbers or dates, false for a first row that has such values, or else undefined. */
export function seemsHeaded(rows: Rows): boolean | undefined {
  if (startsWithNames(rows) || hasNamesInSecondRow(rows)) return true;
  return rows[0]?.some(isFigure) ? false : undefined;
}

export function seemsTitled(rows: Rows): boolean {
  const later = rows[0]?.slice(1) ?? [];
  // A spreadsheet pads a title with empty cells.
  return (later.length > 0 && later.every((cell) => cell.trim() === "")) || hasNamesInSecondRow(rows);
}
