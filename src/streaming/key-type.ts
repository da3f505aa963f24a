// The shuffle's key for a job with KeyFieldBasedComparator or KeyFieldBasedPartitioner.
import type { ByteRange } from "../job/input-format.ts";
import { ByteWriter } from "../types/byte-writer.ts";
import type { Type } from "../types/type.ts";
import { append, field } from "./field.ts";
import { type KeyFields, keyFieldHash, parseKeyParts, sortBytesWriter } from "./key-fields.ts";

const WHOLE_KEY: KeyFields = { separator: "\t", parts: parseKeyParts("the default order", "-k1") };
const LENGTH_BYTES = 4;

/**
 * Its bytes are the sort bytes, the key, and the key's length as an int32, so it cannot be a field of another key.
 * Keys that compare equal lie together but stay apart as groups: Hadoop's old API groups by `Text.compareTo`.
 */
export function keyTypeOf(comparator: KeyFields | undefined, partitioner: KeyFields | undefined): Type<ByteRange> {
  if (!comparator && !partitioner) return field;
  const writeSortBytes = sortBytesWriter(comparator ?? WHOLE_KEY);
  const writeKey: Type<ByteRange>["writeKey"] = (key, out) => {
    writeSortBytes(key, out);
    append(key, out);
    out.int32(key.end - key.start);
  };
  const keyBytes = (key: ByteRange): Buffer => {
    const out = new ByteWriter();
    writeKey(key, out);
    return out.contents();
  };
  return {
    ...field,
    byteString: undefined,
    writeKey,
    readKey(input) {
      const end = input.end - LENGTH_BYTES;
      input.position = input.end;
      return { bytes: input.bytes, start: end - input.view.getInt32(end), end };
    },
    compare: (a, b) => keyBytes(a).compare(keyBytes(b)),
    hash: partitioner ? keyFieldHash(partitioner) : field.hash,
  };
}
