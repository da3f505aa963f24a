// Bytes that are looked at where they lie. One that was read lasts only until the next value or the next emit.
import { type Type, t } from "howdah";

export interface Borrowed {
  readonly view: DataView;
  readonly start: number;
  readonly end: number;
}

const bytesOf = ({ view, start, end }: Borrowed): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset + start, end - start);
const borrowedOf = (bytes: Uint8Array): Borrowed => ({ view: new DataView(bytes.buffer), start: 0, end: bytes.length });

/** To the shuffle they are `t.rawText`. */
export const borrowed: Type<Borrowed> = {
  name: t.rawText.name,
  shape: t.rawText.shape,
  byteOrdered: true,
  copy: (value) => borrowedOf(bytesOf(value).slice()),
  write({ view, start, end }, out) {
    out.vlong(end - start);
    out.range(view, start, end);
  },
  read: (input) => ({ view: input.view, start: input.skip(input.vlong()), end: input.position }),
  writeKey: (value, out) => t.rawText.writeKey(bytesOf(value), out),
  readKey: (input) => borrowedOf(t.rawText.readKey(input)),
  compare: (a, b) => Buffer.compare(bytesOf(a), bytesOf(b)),
  hash: (value) => t.rawText.hash(bytesOf(value)),
  print: (value, printer) => printer.raw(bytesOf(value)),
};
