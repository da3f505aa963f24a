// Bytes held in strings, a character for each. A short string costs far less to make and to collect than an array.
import { type ByteWriter, type Type, t } from "howdah";

export function writeLatin1(bytes: string, out: ByteWriter): void {
  const at = out.extend(bytes.length);
  out.bytes.write(bytes, at, "latin1");
}

/** For values only. On the wire they are `t.rawText`. */
export const latin1: Type<string> = {
  ...t.text,
  name: t.rawText.name,
  shape: t.rawText.shape,
  byteString: undefined,
  copy: (bytes) => bytes,
  write(bytes, out) {
    out.vlong(bytes.length);
    writeLatin1(bytes, out);
  },
  read(input) {
    const start = input.skip(input.vlong());
    return input.bytes.toString("latin1", start, input.position);
  },
  print: (bytes, printer) => printer.raw(Buffer.from(bytes, "latin1")),
};
