// Decimal arithmetic, so that 0.1 + 0.2 is 0.3 and no sum depends on its order.
import { type Codec, t } from "howdah";
import { type Decimal, decimalOf, parseDecimal, sortable } from "../shared/decimal.ts";

/** A quotient or a root is rounded to this many significant digits, or to MIN_PLACES if that keeps more. */
const DIGITS = 15;
const MIN_PLACES = 6;

/** A number from the input. A double stands for the decimal that it prints as; one with more digits is text. */
export type Amount = number | string;

export function amountOf({ negative, digits, exponent }: Decimal): Amount {
  const text = `${negative ? "-" : ""}${digits || 0}e${exponent}`;
  return digits.length <= DIGITS && Math.abs(exponent) < 290 ? Number(text) : text;
}

function decimalIn(amount: Amount): Decimal {
  if (typeof amount === "number") return parseDecimal(`${amount}`)!;
  const [digits, exponent] = amount.replace(/^-/, "").split("e");
  return decimalOf(amount.startsWith("-"), digits!, Number(exponent));
}

/** Text that sorts as amounts do. */
export function rankOf(amount: Amount): string {
  return sortable(decimalIn(amount));
}

export function isLess(a: Amount, b: Amount): boolean {
  return typeof a === "number" && typeof b === "number" ? a < b : rankOf(a) < rankOf(b);
}

const tenTo = (power: number): bigint => 10n ** BigInt(power);
const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);

/** `units` times ten to the power of `exponent`. */
export class Exact {
  constructor(
    readonly units: bigint,
    readonly exponent = 0,
  ) {}

  static of(amount: Amount): Exact {
    if (Number.isSafeInteger(amount)) return new Exact(BigInt(amount));
    const { negative, digits, exponent } = decimalIn(amount);
    return new Exact(negative ? -BigInt(digits) : BigInt(digits), exponent);
  }

  /** Wire: the units in decimal digits, and the exponent. */
  static readonly codec: Codec<Exact> = {
    write({ units, exponent }, out) {
      t.text.write(`${units}`, out);
      t.vint.write(exponent, out);
    },
    read: (input) => new Exact(BigInt(t.text.read(input)), t.vint.read(input)),
  };

  plus(other: Exact): Exact {
    if (this.exponent < other.exponent) return other.plus(this);
    const shift = this.exponent - other.exponent;
    return new Exact((shift === 0 ? this.units : this.units * tenTo(shift)) + other.units, other.exponent);
  }

  minus({ units, exponent }: Exact): Exact {
    return this.plus(new Exact(-units, exponent));
  }

  times(other: Exact): Exact {
    return new Exact(this.units * other.units, this.exponent + other.exponent);
  }

  /** The quotient, cut off far beyond the digits that `rounded` keeps of it or of its root. */
  over(divisor: bigint): Exact {
    const shift = 4 * DIGITS + `${divisor}`.length + Math.max(this.exponent, 0);
    return new Exact((this.units * tenTo(shift)) / divisor, this.exponent - shift);
  }

  /** The square root of a quotient, by Newton's method. */
  root(): Exact {
    const odd = this.exponent & 1;
    const square = odd ? this.units * 10n : this.units;
    let root = tenTo(Math.ceil(`${square}`.length / 2));
    while (root * root > square) root = (root + square / root) / 2n;
    return new Exact(root, (this.exponent - odd) / 2);
  }

  /** Rounds halves away from zero. */
  rounded(places = Math.max(MIN_PLACES, DIGITS - `${magnitude(this.units)}`.length - this.exponent)): Exact {
    if (-this.exponent <= places) return this;
    const unit = tenTo(-this.exponent - places);
    const units = (magnitude(this.units) + unit / 2n) / unit;
    return new Exact(this.units < 0n ? -units : units, -places);
  }

  /** The greatest integer that is not above it. */
  floor(): bigint {
    if (this.exponent >= 0) return this.units * tenTo(this.exponent);
    const unit = tenTo(-this.exponent);
    return (this.units < 0n ? this.units - unit + 1n : this.units) / unit;
  }

  toDecimal(): Decimal {
    return decimalOf(this.units < 0n, `${magnitude(this.units)}`, this.exponent);
  }

  /** Every digit, with no exponent and no zeros after the last decimal. */
  toString(): string {
    const { negative, digits, exponent } = this.toDecimal();
    const sign = negative ? "-" : "";
    if (exponent >= 0) return sign + (digits || "0") + "0".repeat(exponent);
    const padded = digits.padStart(1 - exponent, "0");
    return `${sign}${padded.slice(0, exponent)}.${padded.slice(exponent)}`;
  }
}
