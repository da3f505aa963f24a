import { preview, ValueError } from "../errors.ts";
import { MAX_RESULT_DIGITS, parseDigits, SHORT_NUMBER, withExponent, writtenOut } from "./digits.ts";
import { Scaled } from "./scaled.ts";

/** An exact decimal number, such as a price. It never changes: each operation gives a new one. */
export class Decimal {
  /**
   * The double that prints as this number, or if there is none, its digits with an exponent. Equal numbers have the
   * same one, so tests can compare Decimals as they do other objects.
   */
  readonly value: number | string;

  /** A double counts as the decimal that it prints as. Text is written as `12`, `-0.5` or `1e9`. */
  constructor(given: number | bigint | string) {
    this.value = typeof given === "number" && Number.isFinite(given) ? given + 0 : valueOfText(given);
    Object.freeze(this);
  }

  plus(other: Operand): Decimal {
    return decimalOf(scaledOf(this).plus(scaledOf(other)));
  }

  minus(other: Operand): Decimal {
    return decimalOf(scaledOf(this).minus(scaledOf(other)));
  }

  times(other: Operand): Decimal {
    return decimalOf(scaledOf(this).times(scaledOf(other)));
  }

  /** The quotient to 15 significant digits, or to 6 decimals if that keeps more. */
  dividedBy(other: Operand): Decimal {
    const { units, exponent } = scaledOf(other);
    if (units === 0n) throw new ValueError(`${this} cannot be divided by 0`);
    return decimalOf(scaledOf(this).times(new Scaled(1n, -exponent)).over(units).rounded());
  }

  /** Rounds to a number of decimals, and halves away from zero. */
  rounded(places = 0): Decimal {
    return decimalOf(scaledOf(this).rounded(places));
  }

  /** Negative if this is the smaller number, 0 if they are equal, and otherwise positive. */
  compare(other: Operand): number {
    const { value } = other instanceof Decimal ? other : new Decimal(other);
    if (typeof this.value === "number" && typeof value === "number") return Math.sign(this.value - value);
    return Math.sign(Number(scaledOf(this).minus(Scaled.of(value)).units));
  }

  /** The nearest double. */
  toNumber(): number {
    return Number(this.value);
  }

  /** Every digit, with no exponent and no zeros after the last decimal. */
  toString(): string {
    const text = `${this.value}`;
    return text.includes("e") ? writtenOut(parseDigits(text, Infinity)!) : text;
  }

  toJSON(): string {
    return this.toString();
  }

  /** `a + b` would join two strings, and `a < b` compare them. */
  [Symbol.toPrimitive](hint: string): string | number {
    if (hint === "default") throw new TypeError("a Decimal cannot be used with + or ==. Use plus, compare or toString");
    return hint === "number" ? this.toNumber() : this.toString();
  }
}

type Operand = Decimal | number | bigint | string;

function valueOfText(given: unknown): number | string {
  if (typeof given === "string" && SHORT_NUMBER.test(given)) return Number(given) + 0;
  const number = typeof given === "object" ? undefined : parseDigits(`${given}`, MAX_RESULT_DIGITS);
  if (!number) throw new ValueError(`${preview(given)} is not a decimal number such as 12, -0.5 or 1e9`);
  const text = withExponent(number);
  const nearest = Number(text);
  const printed = parseDigits(`${nearest}`);
  return printed && withExponent(printed) === text ? nearest : text;
}

export function scaledOf(number: Operand): Scaled {
  return Scaled.of((number instanceof Decimal ? number : new Decimal(number)).value);
}

export function decimalOf(number: Scaled): Decimal {
  const units = Number(number.units);
  const isShort = Math.abs(units) < 1e15 && number.exponent <= 0 && number.exponent >= -22;
  return new Decimal(isShort ? units / Number(`1e${-number.exponent}`) : withExponent(number.toDigits()));
}
