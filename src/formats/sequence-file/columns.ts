// How a type becomes the keys, or the values, of a SequenceFile.
//
// A type with a Java class is stored as that class. Any other is stored as a BytesWritable that holds its wire bytes,
// so that Hadoop can still split, copy and print the file.
import { preview, RecordError, ValueError } from "../../errors.ts";
import type { ByteReader } from "../../types/byte-reader.ts";
import type { ByteWriter } from "../../types/byte-writer.ts";
import { DataInput } from "../../types/data-input.ts";
import { t } from "../../types/index.ts";
import { printed, type Type } from "../../types/type.ts";
import {
  DESCRIPTION_KEY,
  type Description,
  describe,
  parseDescriptions,
  SCALARS,
  sameValues,
  spell,
  typeFrom,
} from "./description.ts";
import type { Header } from "./header.ts";

/** What a header says of its keys, or of its values. */
export interface Column {
  readonly side: "key" | "value";
  readonly javaClass: string;
  /** Only files that we wrote have one. */
  readonly description: Description | undefined;
}

export type Decode<T> = (input: ByteReader) => T;
export type Encode<T> = (value: T, out: ByteWriter) => void;

export function columnsOf({ keyClass, valueClass, metadata }: Header): [key: Column, value: Column] {
  const text = metadata.get(DESCRIPTION_KEY);
  const descriptions = text === undefined ? undefined : parseDescriptions(text);
  return [
    { side: "key", javaClass: keyClass, description: descriptions?.key },
    { side: "value", javaClass: valueClass, description: descriptions?.value },
  ];
}

export function storedClass(type: Type<unknown>): string {
  return type.javaClass ?? t.bytes.javaClass!;
}

export function encoderFor<T>(type: Type<T>): Encode<T> {
  if (type.javaClass) return type.write;
  return (value, out) => {
    const at = out.extend(4);
    type.write(value, out);
    out.view.setInt32(at, out.length - at - 4);
  };
}

/** Throws unless the column holds values of `type`. */
export function decoderFor<T>(type: Type<T>, column: Column): Decode<T> {
  const { side, javaClass, description } = column;
  const wanted = describe(type);
  if (wanted.kind === "bigint" && javaClass === t.vlong.javaClass) {
    return (input) => new DataInput(input).readBigVLong() as T;
  }
  // A custom Writable answers for its Java class, whatever wrote the file.
  const byClass = !description || (wanted.kind === "opaque" && type.javaClass !== undefined);
  const fits = byClass
    ? javaClass === type.javaClass
    : javaClass === storedClass(type) && sameValues(wanted, description);
  if (!fits) {
    const stored = description ? "" : ` are ${preview(javaClass)}, so they`;
    throw new RecordError(
      `the SequenceFile's ${side}s${stored} need ${fitting(column).map(spell).join(" or ")}, not ${spell(wanted)}`,
    );
  }
  if (type.javaClass) return type.read;
  return (input) => {
    if (input.int32() !== input.end - input.position) throw new ValueError("its length is corrupt");
    return type.read(input);
  };
}

function fitting({ javaClass, description }: Column): Description[] {
  if (description) return [description];
  const scalars = SCALARS.filter((type) => type.javaClass === javaClass).map(describe);
  return scalars.length > 0 ? scalars : [{ kind: "opaque", name: javaClass }];
}

/** Types that read every value of their Java class, and print it as Hadoop does. */
const WIDEST: Partial<Record<Description["kind"], Type<unknown>>> = {
  text: t.rawText,
  long: t.bigint,
  vlong: t.bigint,
};

/** Decodes to the text that `hadoop fs -text` shows. Undefined if only the user's code can read the column. */
export function printerFor(column: Column): Decode<string> | undefined {
  const description = fitting(column)[0]!;
  if (description.kind === "null") return () => "(null)";
  const type = WIDEST[description.kind] ?? typeFrom(description);
  if (!type) return undefined;
  const decode = decoderFor(type, { ...column, description: column.description && describe(type) });
  return (input) => printed(type, decode(input));
}
