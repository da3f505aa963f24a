// Decimal arithmetic, so that 0.1 + 0.2 is 0.3 and no sum depends on its order.
import { type Digits, digitsOf, parseDigits } from "./digits.ts";

/** A quotient or a root is rounded to this many significant digits, or to MIN_PLACES if that keeps more. */
const DIGITS = 15;
const MIN_PLACES = 6;

/** The most decimals that `placesOf` finds. */
export const MAX_QUICK_PLACES = 9;

/** How many decimals a double prints with, if it has few and at most 15 digits; or else -1. It makes no string. */
export function placesOf(value: number): number {
  for (let places = 0, scale = 1; places <= MAX_QUICK_PLACES; places++, scale *= 10) {
    const units = Math.round(value * scale);
    if (units / scale === value) return Math.abs(units) < 1e15 ? places : -1;
  }
  return -1;
}

const POWERS = Array.from({ length: 128 }, (_, power) => 10n ** BigInt(power));
const tenTo = (power: number): bigint => POWERS[power] ?? 10n ** BigInt(power);
const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);

/** `units` times ten to the power of `exponent`. */
export class Scaled {
  constructor(
    readonly units: bigint,
    readonly exponent = 0,
  ) {}

  /** Takes the `value` of a Decimal. A double stands for the decimal that it prints as. */
  static of(value: number | string): Scaled {
    const places = typeof value === "number" ? placesOf(value) : -1;
    if (places >= 0) return new Scaled(BigInt(Math.round((value as number) * 10 ** places)), 0 - places);
    const { negative, digits, exponent } = parseDigits(`${value}`, Infinity)!;
    return new Scaled(negative ? -BigInt(digits) : BigInt(digits), exponent);
  }

  plus(other: Scaled): Scaled {
    if (this.exponent < other.exponent) return other.plus(this);
    const shift = this.exponent - other.exponent;
    return new Scaled((shift === 0 ? this.units : this.units * tenTo(shift)) + other.units, other.exponent);
  }

  minus({ units, exponent }: Scaled): Scaled {
    return this.plus(new Scaled(-units, exponent));
  }

  times(other: Scaled): Scaled {
    return new Scaled(this.units * other.units, this.exponent + other.exponent);
  }

  /** The quotient, cut off far beyond the digits that `rounded` keeps of it or of its root. */
  over(divisor: bigint): Scaled {
    const shift = 4 * DIGITS + `${divisor}`.length + Math.max(this.exponent, 0);
    return new Scaled((this.units * tenTo(shift)) / divisor, this.exponent - shift);
  }

  /** The square root of a quotient, by Newton's method. */
  root(): Scaled {
    const odd = this.exponent & 1;
    const square = odd ? this.units * 10n : this.units;
    let root = tenTo(Math.ceil(`${square}`.length / 2));
    while (root * root > square) root = (root + square / root) / 2n;
    return new Scaled(root, (this.exponent - odd) / 2);
  }

  /** Rounds halves away from zero. */
  rounded(places = Math.max(MIN_PLACES, DIGITS - `${magnitude(this.units)}`.length - this.exponent)): Scaled {
    if (-this.exponent <= places) return this;
    const unit = tenTo(-this.exponent - places);
    const units = (magnitude(this.units) + unit / 2n) / unit;
    return new Scaled(this.units < 0n ? -units : units, -places);
  }

  /** The greatest integer that is not above it. */
  floor(): bigint {
    if (this.exponent >= 0) return this.units * tenTo(this.exponent);
    const unit = tenTo(-this.exponent);
    return (this.units < 0n ? this.units - unit + 1n : this.units) / unit;
  }

  toDigits(): Digits {
    return digitsOf(this.units < 0n, `${magnitude(this.units)}`, this.exponent);
  }
}
