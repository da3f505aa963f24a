// Knows UTF-16 and UTF-32 by the start of a file. In most alphabets they are also valid UTF-8.
import { KiB } from "../../sizes.ts";

interface WideEncoding {
  readonly name: string;
  readonly unitBytes: number;
  readonly read: "readUIntLE" | "readUIntBE";
}

/** UTF-32 is first, because its little-endian mark starts with that of UTF-16. */
const ENCODINGS: readonly WideEncoding[] = [
  { name: "utf-32le", unitBytes: 4, read: "readUIntLE" },
  { name: "utf-32be", unitBytes: 4, read: "readUIntBE" },
  { name: "utf-16le", unitBytes: 2, read: "readUIntLE" },
  { name: "utf-16be", unitBytes: 2, read: "readUIntBE" },
];

const BYTE_ORDER_MARK = 0xfeff;
const MAX_CODE_POINT = 0x10ffff;
const BLANKS = [0x09, 0x0a, 0x0d, 0x20];

/** Latin, Greek, Cyrillic, Hebrew and Arabic lie below this. Later scripts are seldom valid UTF-8 in any case. */
const END_OF_ALPHABETS = 0x900;

function unitsOf(bytes: Buffer, { unitBytes, read }: WideEncoding): number[] {
  return Array.from({ length: Math.floor(bytes.length / unitBytes) }, (_, i) => bytes[read](i * unitBytes, unitBytes));
}

/** A wide blank tells such text from short fields between NULs or Hive's ^A. */
function isText(units: readonly number[]): boolean {
  if (!units.some((unit) => BLANKS.includes(unit))) return false;
  if (units.some((unit) => unit > MAX_CODE_POINT || (unit < 0x20 && !BLANKS.includes(unit)))) return false;
  return units.filter((unit) => unit < END_OF_ALPHABETS).length > units.length / 2;
}

export function wideEncodingByMark(head: Buffer): string | undefined {
  return ENCODINGS.find((encoding) => unitsOf(head.subarray(0, 4), encoding)[0] === BYTE_ORDER_MARK)?.name;
}

/** A guess, for a file without a mark. */
export function wideEncodingByUnits(head: Buffer): string | undefined {
  const sample = head.subarray(0, KiB);
  return sample.includes(0) ? ENCODINGS.find((encoding) => isText(unitsOf(sample, encoding)))?.name : undefined;
}
