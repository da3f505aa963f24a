// Floating point, in Java's order: -0.0 before 0.0, and NaN last.
// Key bytes are the IEEE bits, with the sign bit flipped for a positive number and every bit for a negative one.
import { ByteReader } from "./byte-reader.ts";
import { ByteWriter } from "./byte-writer.ts";
import { type Codec, misfit, type Type } from "./type.ts";

const scratch = new ByteWriter(8);
const scratchReader = new ByteReader();

function flip({ view, length }: ByteWriter, start: number, negative: boolean): void {
  view.setInt32(start, view.getInt32(start) ^ (negative ? -1 : 1 << 31));
  if (negative && length > start + 4) view.setInt32(start + 4, ~view.getInt32(start + 4));
}

function compare(a: number, b: number): number {
  if (a < b) return -1;
  if (a > b) return 1;
  if (a === b) return Number(Object.is(b, -0)) - Number(Object.is(a, -0));
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** Java's layout: always a fraction, and an exponent outside [0.001, 10000000). `shortest` reads back as `value`. */
function javaText(value: number, shortest: number): string {
  if (!Number.isFinite(value)) return `${value}`;
  if (Object.is(value, -0)) return "-0.0";
  const magnitude = Math.abs(shortest);
  if (magnitude === 0 || (magnitude >= 1e-3 && magnitude < 1e7)) {
    return Number.isInteger(shortest) ? `${shortest}.0` : `${shortest}`;
  }
  const digits = shortest.toExponential();
  // Two digits are printed anyway, so Java takes the nearest two: 4.9E-324, not 5.0E-324.
  return (digits.includes(".") ? digits : value.toExponential(1)).replace(/e\+?/, "E");
}

/** Below a power of two, floats lie twice as close. So for these three the shortest digits are not the nearest ones. */
const ROUNDED_UP = new Map([1.2621775e-29, 1.5474251e26, 1.2379401e27].map((digits) => [Math.fround(digits), digits]));

/** Halfway between two decimals that both read back, Java takes the even one and `toPrecision` the larger. */
function evenOnTie(value: number, digits: number, candidate: number): number {
  const longer = value.toExponential(digits);
  if (Number(longer) !== value) return candidate;
  const even = Number(longer.replace(/(?<=[02468])5e/, "e"));
  return even !== value && Math.fround(even) === value ? even : candidate;
}

function shortestFloat(value: number): number {
  const roundedUp = ROUNDED_UP.get(Math.abs(value));
  if (roundedUp) return Math.sign(value) * roundedUp;
  if (!Number.isFinite(value)) return value;
  // Nine digits always read back.
  for (let digits = 1; ; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return evenOnTie(value, digits, candidate);
  }
}

function floating(
  kind: "float" | "double",
  width: number,
  own: Codec<number> & Pick<Type<number>, "javaClass" | "copy" | "print">,
): Type<number> {
  return {
    ...own,
    name: `t.${kind}`,
    shape: { kind },
    byteOrdered: true,
    compare,
    writeKey(value, out) {
      const start = out.length;
      own.write(value, out);
      flip(out, start, out.bytes[start]! >= 0x80);
    },
    readKey(input) {
      const start = input.skip(width);
      scratch.length = 0;
      scratch.range(input.view, start, start + width);
      flip(scratch, 0, scratch.bytes[0]! < 0x80);
      return own.read(scratchReader.over(scratch, 0, width));
    },
    hash(value) {
      scratch.length = 0;
      own.write(value, scratch);
      return scratch.view.getInt32(width - 4);
    },
  };
}

function asFloat(value: number): number {
  if (typeof value !== "number") throw misfit(value, "t.float", "it is not a number");
  const rounded = Math.fround(value);
  if (Number.isFinite(value) && !Number.isFinite(rounded)) {
    throw misfit(value, "t.float", "it is too large; t.double would fit");
  }
  return rounded;
}

function asDouble(value: number): number {
  if (typeof value !== "number") throw misfit(value, "t.double", "it is not a number");
  return value;
}

export const float: Type<number> = floating("float", 4, {
  javaClass: "org.apache.hadoop.io.FloatWritable",
  copy: asFloat,
  write: (value, out) => out.float32(asFloat(value)),
  read: (input) => input.float32(),
  print(value, printer) {
    const rounded = asFloat(value);
    printer.text(javaText(rounded, shortestFloat(rounded)));
  },
});

export const double: Type<number> = floating("double", 8, {
  javaClass: "org.apache.hadoop.io.DoubleWritable",
  copy: asDouble,
  write: (value, out) => out.float64(asDouble(value)),
  read: (input) => input.float64(),
  print: (value, printer) => printer.text(javaText(asDouble(value), value)),
});
