// What a stored value means. A schema says so with a logical type, or with the older converted type.
import type { SchemaElement } from "hyparquet";
import { parseFloat16 } from "hyparquet/src/convert.js";
import { ValueError } from "../../errors.ts";
import {
  type CellStyle,
  decimalFrom,
  FIELD_CELLS,
  intervalOf,
  textOf,
  timeOfDay,
  UNIT_DIGITS,
  uuidOf,
} from "../binary-tables/cells.ts";
import { parseExactJson, parseJson, withBigIntegers } from "../text/json-parser.ts";

/** Its argument is whatever the column's physical type decodes to. */
export type Conversion = (stored: never) => unknown;

const JULIAN_DAY_OF_1970 = 2_440_588n;
const DAY_NS = 86_400_000_000_000n;

export const annotationOf = ({ logical_type, converted_type }: SchemaElement): string =>
  logical_type?.type ?? converted_type ?? "";

export function conversionOf(element: SchemaElement, style: CellStyle): Conversion {
  const { type, logical_type: logical } = element;
  const annotation = annotationOf(element);
  if (annotation === "DECIMAL" && type !== "FLOAT" && type !== "DOUBLE") {
    const scale = (logical?.type === "DECIMAL" ? logical.scale : element.scale) ?? 0;
    return (units: number | bigint | Uint8Array) => decimalFrom(units, scale);
  }
  if (type === "INT32" || type === "INT64") return integerConversion(element, annotation, style);
  if (type === "INT96") {
    // A Julian day above 64 bits of nanoseconds. hyparquet lets negative nanoseconds overwrite the day.
    return (bits: bigint) => {
      if (bits < 0n) throw new ValueError("is an INT96 time that has overflowed");
      return style.instant(((bits >> 64n) - JULIAN_DAY_OF_1970) * DAY_NS + BigInt.asIntN(64, bits), 9);
    };
  }
  if (!type?.endsWith("BYTE_ARRAY")) return (value) => value;
  if (["STRING", "UTF8", "ENUM"].includes(annotation)) return textOf;
  if (annotation === "JSON") return (bytes: Uint8Array) => jsonOf(textOf(bytes), style);
  if (annotation === "UUID") return uuidOf;
  if (annotation === "FLOAT16") return parseFloat16;
  if (annotation === "INTERVAL" && element.type_length === 12) return intervalOf;
  return (bytes: Uint8Array) => Buffer.from(bytes);
}

function integerConversion(element: SchemaElement, annotation: string, style: CellStyle): Conversion {
  const { type, logical_type: logical } = element;
  const unit = logical && "unit" in logical ? logical.unit : annotation.endsWith("MICROS") ? "MICROS" : "MILLIS";
  const digits = UNIT_DIGITS[unit];
  if (annotation === "DATE") return (days: number) => style.day(Number(days));
  if (annotation.startsWith("TIMESTAMP")) return (ticks: bigint) => style.instant(BigInt(ticks), digits);
  if (annotation.startsWith("TIME")) return (ticks: number | bigint) => timeOfDay(BigInt(ticks), digits);
  const unsigned = logical?.type === "INTEGER" ? !logical.isSigned : annotation.startsWith("UINT");
  if (type === "INT32") return unsigned ? (value: number) => value >>> 0 : (value) => value;
  return unsigned ? (value: bigint) => style.long(BigInt.asUintN(64, value)) : style.long;
}

function jsonOf(text: string, style: CellStyle): unknown {
  try {
    return style === FIELD_CELLS ? parseExactJson(text, 0) : withBigIntegers(parseJson(text, 0), text, "bigint", 0);
  } catch {
    throw new ValueError("is not JSON");
  }
}
