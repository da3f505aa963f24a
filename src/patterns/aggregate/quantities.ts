// Reads a cell as a number or a date. What could be read in two ways is refused, with the flag that settles it.
import { MAX_DIGITS, parseDecimal } from "../shared/decimal.ts";
import { type DateOrder, parseDate } from "./dates.ts";
import { type Amount, amountOf } from "./exact.ts";

export const DATE = "date";

export interface Quantity {
  /** DATE, a currency sign, "%", or empty for a plain number. A column has one unit throughout. */
  readonly unit: string;
  readonly amount: Amount;
}

export interface Spelling {
  readonly decimal: "point" | "comma" | undefined;
  readonly dateOrder: DateOrder | undefined;
}

/** Few enough digits that a double prints them back. */
const SHORT_NUMBER = /^-?(?=.{1,15}$)\d+(?:\.\d+)?$/;

const SHORT_YEAR = /^\d\d?([-/.])\d\d?\1\d\d(?: |$)/;

/** A sign may stand on either side of a currency, which may come first or last. */
const DRESSED = /^([+-]?)(\p{Sc}?)\s?([+-]?)([\d.,](?:[\d.,'’\s]*[\d.])?(?:e[+-]?\d+)?)\s?([\p{Sc}%]?)$/iu;

/** Whole digits in groups: threes, or as in India twos and a last three. */
const GROUPED = /^[1-9]\d{0,2}([.,'’\s])(?:(?:\d{3}\1)*|(?:\d\d\1)+)\d{3}$/;

function plainDigits(written: string, mark: "." | ","): string | undefined {
  const [whole = "", fraction, extra] = written.split(mark);
  if (extra !== undefined) return undefined;
  const digits = GROUPED.test(whole) ? whole.replace(/\D/g, "") : whole;
  if (/[.,]/.test(digits)) return undefined;
  return fraction === undefined ? digits : `${digits}.${fraction}`;
}

/** A string says what is wrong. */
function parseNumber(text: string, { decimal }: Spelling): Quantity | string | undefined {
  const owed = /^\((.*)\)$/.exec(text)?.[1];
  const match = DRESSED.exec((owed ?? text).replace("\u2212", "-"));
  if (!match) return undefined;
  const [, outer, before, inner, written = "", after] = match;
  if (before && after) return undefined;
  const read = (mark: "." | ",") =>
    parseDecimal(`${owed ? "-" : ""}${outer}${inner}${plainDigits(written, mark) ?? "?"}`);
  const [withPoint, withComma] = [read("."), read(",")];
  if (!decimal && withComma && written.includes(",")) {
    return withPoint
      ? "could have a decimal comma or a comma between thousands. Add --decimal comma or --decimal point"
      : "seems to have a decimal comma. If so, add --decimal comma";
  }
  const number = decimal === "comma" ? withComma : withPoint;
  if (number) return { unit: before! + after!, amount: amountOf(number) };
  if (withComma) return "seems to have a decimal comma or points between thousands. If so, use --decimal comma";
  return withPoint && "does not fit --decimal comma";
}

/** For a file that hints at decimal commas: what is wrong with a cell such as `1.234`. */
export function doubtAboutPoint(cell: string): string | undefined {
  if (!/^[\p{Sc}\s(+\u2212-]*[1-9]\d{0,2}\.\d{3}[\p{Sc}\s)%]*$/u.test(cell)) return undefined;
  return "could have a decimal point or a point between thousands. Add --decimal point or --decimal comma";
}

/** Takes a cell that is not empty. A string says what is wrong with it. */
export function quantityOf(cell: string | number, spelling: Spelling): Quantity | string {
  if (typeof cell === "number") return Number.isFinite(cell) ? { unit: "", amount: cell } : "is too large for JSON";
  if (spelling.decimal !== "comma" && SHORT_NUMBER.test(cell)) return { unit: "", amount: Number(cell) };
  if (cell.length > MAX_DIGITS) return `is too long for a number, which can have ${MAX_DIGITS} digits`;
  const date = parseDate(cell, spelling.dateOrder);
  if (date === "ambiguous") return "could have its day or its month first. Add --date-order dmy or --date-order mdy";
  if (date) return { unit: DATE, amount: date.time };
  if (SHORT_YEAR.test(cell)) return "seems to be a date without its century. Save the file with years of four digits";
  return (
    parseNumber(cell, spelling) ??
    "is neither a number nor a date such as 2020-04-03. If it stands for no value, list it in --missing; " +
      "to leave such rows out, add --skip-bad N"
  );
}

/** As in "is a date". */
export function describeUnit(unit: string): string {
  return unit === DATE ? "a date" : unit === "" ? "a plain number" : `a number in ${unit}`;
}
