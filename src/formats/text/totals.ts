// The rows that a spreadsheet adds below its data. They are known only by their looks, so the user has the last word.
// kernels/assembly/csv.ts picks out the rows that are worth this look, by the words of these labels.

const WORD = /total|sum/i;

const LABEL = /^\s*(?:(?:grand |sub[- ]?)?totals?|sum):?\s*$/i;

/** As in "Total sales" and "East Total". A product can have such a name too, but its row is as a rule full. */
const LONGER_LABEL = /^(?:totals? .{1,40}|.{1,40} totals?:?)$/i;

const FIGURE = /^[\s\p{Sc}(-]*[\d\s.,'%\p{Sc})]*$/u;

/** A label such as "Total", with nothing beside it but numbers. */
export function looksLikeTotals(cells: readonly string[]): boolean {
  if (cells.length < 2 || !cells.some((cell) => WORD.test(cell))) return false;
  const hasGap = cells.includes("");
  return cells.every((cell) => LABEL.test(cell) || (hasGap && LONGER_LABEL.test(cell)) || isFigure(cell));
}

function isFigure(cell: string): boolean {
  return FIGURE.test(cell.slice(0, 80)) && !WORD.test(cell);
}
