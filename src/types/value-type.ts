import { ByteWriter } from "./byte-writer.ts";
import { hashBytes } from "./bytes.ts";
import type { Type } from "./type.ts";

/** Completes a type that is meant for values. As keys they would be told apart, and ordered, by their bytes alone. */
export function valueType<T>(own: Pick<Type<T>, "name" | "copy" | "write" | "read" | "print">): Type<T> {
  const encoded = (value: T): ByteWriter => {
    const out = new ByteWriter();
    own.write(value, out);
    return out;
  };
  return {
    ...own,
    shape: { kind: "opaque" },
    byteOrdered: true,
    writeKey: own.write,
    readKey: own.read,
    compare: (a, b) => encoded(a).contents().compare(encoded(b).contents()),
    hash(value) {
      const { view, length } = encoded(value);
      return hashBytes(view, 0, length);
    },
  };
}
