// Numbers as they are written, with every digit kept.

/** `digits` times ten to the power of `exponent`. The digits start and end with no 0, so zero has none. */
export interface Digits {
  readonly negative: boolean;
  readonly digits: string;
  readonly exponent: number;
}

/** The limit on the digits of a number in a file, and on its exponent. Every double is well within it. */
export const MAX_DIGITS = 1000;
/** The same for a result of arithmetic. */
export const MAX_RESULT_DIGITS = 20_000;

/** Few enough digits that a double prints them back. */
export const SHORT_NUMBER = /^-?(?=.{1,15}$)\d+(?:\.\d+)?$/;

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

export function digitsOf(negative: boolean, digits: string, exponent: number): Digits {
  let start = 0;
  let end = digits.length;
  while (start < end && digits[start] === "0") start++;
  while (end > start && digits[end - 1] === "0") end--;
  if (start === end) return { negative: false, digits: "", exponent: 0 };
  return { negative, digits: digits.slice(start, end), exponent: exponent + digits.length - end };
}

/** Reads `12`, `-0.5` or `1e9`, and returns `undefined` for anything else. */
export function parseDigits(text: string, limit = MAX_DIGITS): Digits | undefined {
  const match = text.length <= limit ? NUMBER.exec(text) : null;
  if (!match) return undefined;
  const [, sign, whole, fraction = "", power = "0"] = match;
  if (Math.abs(Number(power)) > limit) return undefined;
  return digitsOf(sign === "-", whole + fraction, Number(power) - fraction.length);
}

export function withExponent({ negative, digits, exponent }: Digits): string {
  return `${negative ? "-" : ""}${digits || 0}e${exponent}`;
}

/** Every digit, with no exponent and no zeros after the last decimal. */
export function writtenOut({ negative, digits, exponent }: Digits): string {
  const sign = negative ? "-" : "";
  if (exponent >= 0) return sign + (digits || "0") + "0".repeat(exponent);
  const padded = digits.padStart(1 - exponent, "0");
  return `${sign}${padded.slice(0, exponent)}.${padded.slice(exponent)}`;
}

/** Keeps a biased magnitude at five digits. */
const BIAS = 55_000;

function complement(digits: string): string {
  return digits.replace(/\d/g, (digit) => "9876543210"[Number(digit)]!);
}

/**
 * ASCII that sorts as the numbers do: a sign (`-`, `0` or `1`), the magnitude and the digits. A negative number has
 * the nines' complement of both, and then a `~`, so that more digits make it come sooner.
 */
export function sortable({ negative, digits, exponent }: Digits): string {
  if (digits === "") return "0";
  const size = `${BIAS + exponent + digits.length}${digits}`;
  return negative ? `-${complement(size)}~` : `1${size}`;
}
