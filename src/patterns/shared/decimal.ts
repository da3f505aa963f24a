// Numbers as they are written, with every digit kept.

/** `digits` times ten to the power of `exponent`. The digits start and end with no 0, so zero has none. */
export interface Decimal {
  readonly negative: boolean;
  readonly digits: string;
  readonly exponent: number;
}

/** The limit on the digits of a number and on its exponent. Every double is well within it. */
export const MAX_DIGITS = 1000;

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

export function decimalOf(negative: boolean, digits: string, exponent: number): Decimal {
  let start = 0;
  let end = digits.length;
  while (start < end && digits[start] === "0") start++;
  while (end > start && digits[end - 1] === "0") end--;
  if (start === end) return { negative: false, digits: "", exponent: 0 };
  return { negative, digits: digits.slice(start, end), exponent: exponent + digits.length - end };
}

/** Reads `12`, `-0.5` or `1e9`, and returns `undefined` for anything else. */
export function parseDecimal(text: string): Decimal | undefined {
  const match = text.length <= MAX_DIGITS ? NUMBER.exec(text) : null;
  if (!match) return undefined;
  const [, sign, whole, fraction = "", power = "0"] = match;
  if (Math.abs(Number(power)) > MAX_DIGITS) return undefined;
  return decimalOf(sign === "-", whole + fraction, Number(power) - fraction.length);
}

/** Keeps a biased magnitude at four digits. */
const BIAS = 5000;

function complement(digits: string): string {
  return digits.replace(/\d/g, (digit) => "9876543210"[Number(digit)]!);
}

/**
 * ASCII that sorts as the numbers do: a sign (`-`, `0` or `1`), the magnitude and the digits. A negative number has
 * the nines' complement of both, and then a `~`, so that more digits make it come sooner.
 */
export function sortable({ negative, digits, exponent }: Decimal): string {
  if (digits === "") return "0";
  const size = `${BIAS + exponent + digits.length}${digits}`;
  return negative ? `-${complement(size)}~` : `1${size}`;
}
