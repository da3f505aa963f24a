// Exact arithmetic for the last step of a statistic, so that its result is rounded once.

/** The power of two that the least double stands for. */
const MIN_EXPONENT = -1074;

const bits = new DataView(new ArrayBuffer(8));

/** An integer times a power of two. Every finite double is one, and so are their sums and products. */
export class Dyadic {
  constructor(
    readonly units: bigint,
    readonly exponent: number,
  ) {}

  /** `value` must be finite. */
  static of(value: number | bigint): Dyadic {
    if (typeof value === "bigint" || Number.isInteger(value)) return new Dyadic(BigInt(value), 0);
    bits.setFloat64(0, Math.abs(value));
    const biased = bits.getUint16(0) >> 4;
    const fraction = BigInt.asUintN(52, bits.getBigUint64(0));
    const magnitude = biased === 0 ? fraction : fraction | (1n << 52n);
    return new Dyadic(value < 0 ? -magnitude : magnitude, MIN_EXPONENT + Math.max(biased - 1, 0));
  }

  plus(other: Dyadic): Dyadic {
    if (other.exponent < this.exponent) return other.plus(this);
    return new Dyadic(this.units + (other.units << BigInt(other.exponent - this.exponent)), this.exponent);
  }

  minus(other: Dyadic): Dyadic {
    return this.plus(new Dyadic(-other.units, other.exponent));
  }

  times(other: Dyadic): Dyadic {
    return new Dyadic(this.units * other.units, this.exponent + other.exponent);
  }

  /** The double nearest to this divided by a positive integer; on a tie, the even one. */
  over(divisor: bigint): number {
    const { units, exponent } = this;
    if (units < 0n) return -new Dyadic(-units, exponent).over(divisor);
    const shift = Math.max(0, 64 + bitLength(divisor) - bitLength(units));
    const dividend = units << BigInt(shift);
    const quotient = dividend / divisor;
    return nearestDouble(quotient, exponent - shift, quotient * divisor !== dividend);
  }

  /** The double nearest to the square root of this divided by a positive integer. */
  rootOver(divisor: bigint): number {
    const { units, exponent } = this;
    if (units === 0n) return 0;
    const least = Math.max(0, 128 + bitLength(divisor) - bitLength(units));
    const shift = least + ((exponent - least) & 1);
    const dividend = units << BigInt(shift);
    const root = integerRoot(dividend / divisor);
    return nearestDouble(root, (exponent - shift) / 2, root * root * divisor !== dividend);
  }
}

function bitLength(value: bigint): number {
  const hex = value.toString(16);
  return 4 * (hex.length - 1) + 32 - Math.clz32(Number.parseInt(hex[0]!, 16));
}

/** Rounds `whole` times 2^`exponent`, which is 0 or has more than 53 bits. If `inexact`, a fraction was cut off it. */
function nearestDouble(whole: bigint, exponent: number, inexact: boolean): number {
  if (whole === 0n) return 0;
  // The power of two that the last bit of the double stands for.
  const unit = Math.max(exponent + bitLength(whole) - 53, MIN_EXPONENT);
  const dropped = BigInt(unit - exponent);
  const kept = whole >> dropped;
  const excess = whole - (kept << dropped) - (1n << (dropped - 1n));
  const up = excess > 0n || (excess === 0n && (inexact || (kept & 1n) === 1n));
  return Number(up ? kept + 1n : kept) * 2 ** (unit >> 1) * 2 ** (unit - (unit >> 1));
}

/** Newton's method from above, which falls until it reaches the root rounded down. */
function integerRoot(value: bigint): bigint {
  for (let root = 1n << BigInt((bitLength(value) + 1) >> 1); ; ) {
    const next = (root + value / root) >> 1n;
    if (next >= root) return root;
    root = next;
  }
}
