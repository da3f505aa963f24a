// Sums of doubles with no rounding until the end, so that the order of the terms cannot show in the result.
// The method is Shewchuk's: "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric Predicates".
import { PRINT_WHOLE_SUM, SUM } from "../../kernels/layout.ts";
import type { Codec } from "../../types/type.ts";
import { type Cells, readCell, writeCell } from "./cells.ts";
import { Dyadic } from "./dyadic.ts";

/** Terms from here on could overflow a partial sum. They are integers, so a bigint holds them. */
const HUGE = 2 ** 960;

/** With the array that V8 allocates for up to 17 partials. */
export const EXACT_SUM_BYTES = 280;

export class ExactSum {
  /** Doubles whose bits do not overlap, smallest first. */
  readonly partials: number[] = [];
  huge = 0n;
  hasBigints = false;
  /** The sum of the infinite and NaN terms. -0, the neutral double, while every term so far was -0. */
  special = -0;

  add(term: number | bigint): this {
    this.hasBigints ||= typeof term === "bigint";
    if (typeof term === "bigint") this.#addHuge(term);
    else if (term === 0 || !Number.isFinite(term)) this.special += term;
    else this.#addFinite(term);
    return this;
  }

  #addHuge(term: bigint): void {
    this.special += 0;
    this.huge += term;
  }

  #addFinite(term: number): void {
    if (Math.abs(term) >= HUGE) {
      this.#addHuge(BigInt(term));
      return;
    }
    this.special += 0;
    const { partials } = this;
    let carry = term;
    let kept = 0;
    for (const partial of partials) {
      const sum = carry + partial;
      const absorbed = sum - carry;
      const error = carry - (sum - absorbed) + (partial - absorbed);
      if (error !== 0) partials[kept++] = error;
      carry = sum;
    }
    partials[kept++] = carry;
    if (partials.length !== kept) partials.length = kept;
  }

  merge(other: ExactSum): this {
    for (const partial of other.partials) this.#addFinite(partial);
    if (other.huge !== 0n) this.huge += other.huge;
    this.special += other.special;
    this.hasBigints ||= other.hasBigints;
    return this;
  }

  /** The sum of the finite terms. */
  exact(): Dyadic {
    return this.partials.reduce((sum, partial) => sum.plus(Dyadic.of(partial)), Dyadic.of(this.huge));
  }

  /** The double nearest to the true sum divided by a positive integer. */
  rounded(divisor = 1): number {
    if (!Number.isFinite(this.special)) return this.special;
    const { partials } = this;
    // One operation on doubles rounds once: an addition or a division, but not both.
    if (this.huge === 0n && partials.length <= (divisor === 1 ? 2 : 1)) {
      return ((partials[0] ?? -0) + (partials[1] ?? this.special)) / divisor;
    }
    return this.exact().over(BigInt(divisor));
  }
}

/** A bigint of any size, as a length and its decimal digits. */
export const wideInteger: Codec<bigint> = {
  write(value, out) {
    const at = out.extend(1);
    if (value !== 0n) out.utf8(`${value}`);
    out.patchLength(at);
  },
  read(input) {
    const start = input.skip(input.vlong());
    return start === input.position ? 0n : BigInt(input.bytes.toString("latin1", start, input.position));
  },
};

export const exactSum: Codec<ExactSum> = {
  write(sum, out) {
    out.vlong(sum.partials.length);
    for (const partial of sum.partials) out.float64(partial);
    wideInteger.write(sum.huge, out);
    out.float32(sum.special);
    out.byte(Number(sum.hasBigints));
  },
  read(input) {
    const sum = new ExactSum();
    for (let count = input.vlong(); count > 0; count--) sum.partials.push(input.float64());
    sum.huge = wideInteger.read(input);
    sum.special = input.float32();
    sum.hasBigints = input.byte() === 1;
    return sum;
  },
};

/** A cell of this many bits can take millions of terms. */
const LIMB = 2 ** 30;
const FINEST = LIMB ** 3;

/** A double as four integers: its ones, and three steps of 30 bits below them. That holds any from 2^-38 to 2^53. */
export const exactSumCells: Cells<number, ExactSum> = {
  codes: [SUM, SUM, SUM, SUM],
  sources: [],
  fits: (term) => Math.abs(term) <= Number.MAX_SAFE_INTEGER && Number.isInteger(term * FINEST) && !Object.is(term, -0),
  write(term, out) {
    for (let rest = term, limbs = 4; limbs > 0; limbs--) {
      const limb = Math.trunc(rest);
      writeCell(limb, out);
      rest = (rest - limb) * LIMB;
    }
  },
  read(input) {
    const sum = new ExactSum();
    for (let unit = 1; unit * FINEST >= 1; unit /= LIMB) sum.add(readCell(input) * unit + 0);
    return sum;
  },
  printed: [{ instruction: PRINT_WHOLE_SUM, cell: 0 }],
};
