// A class that writes and reads itself, as a Java Writable does.
//
// Wire:  whatever its `write` writes.
// Key:   a vlong length and the same bytes. They say nothing of order, so the shuffle decodes keys to compare them.
import { preview, UsageError, ValueError } from "../errors.ts";
import { ByteReader } from "./byte-reader.ts";
import { ByteWriter } from "./byte-writer.ts";
import { DataInput } from "./data-input.ts";
import { DataOutput } from "./data-output.ts";
import { misfit, type Type } from "./type.ts";

export interface Writable {
  write(out: DataOutput): void;
  /** Called on a new instance, made with no arguments. */
  readFields(input: DataInput): void;
  /** Needed by a key. Negative, zero or positive; keys that give zero are one group. */
  compareTo?(other: this): number;
  /** Needed by a key. An integer, the same for all keys of a group. */
  hashCode?(): number;
}

export interface WritableOptions {
  /** The Java class with the same bytes, such as `com.example.Point`. SequenceFiles carry this name. */
  readonly javaClass?: string;
}

export function writable<T extends Writable>(Class: new () => T, { javaClass }: WritableOptions = {}): Type<T> {
  if (typeof Class !== "function" || !Class.prototype) {
    throw new UsageError(`t.writable needs a class, not ${preview(Class)}`);
  }
  const name = `t.writable(${Class.name})`;
  // Methods may be fields, which only an instance has.
  const sample = new Class();
  function need(method: keyof Writable | "toString", purpose: string): void {
    if (typeof sample[method] !== "function" || sample[method] === Object.prototype.toString) {
      throw new UsageError(`${name} needs a ${method} method ${purpose}`);
    }
  }
  need("write", "that writes its fields to a DataOutput");
  need("readFields", "that reads its fields from a DataInput");

  function check(value: T): T {
    // A subclass would come back as Class, without its own fields.
    if (value?.constructor !== Class) throw misfit(value, name, `its class is not ${Class.name}`);
    return value;
  }

  function read(input: ByteReader): T {
    const value = new Class();
    value.readFields(new DataInput(input));
    return value;
  }

  function readExactly(input: ByteReader, length: number): T {
    const start = input.position;
    const value = read(input);
    if (input.position - start === length) return value;
    throw new ValueError(`${name}: write wrote ${length} bytes, but readFields read ${input.position - start}`);
  }

  function copy(value: T): T {
    const out = new ByteWriter(60);
    check(value).write(new DataOutput(out));
    return readExactly(new ByteReader(out.contents()), out.length);
  }

  // The wire has no length to check `readFields` against, so the first value makes a trial trip.
  let tried = false;

  return {
    name,
    shape: { kind: "opaque" },
    javaClass,
    byteOrdered: false,
    copy,
    write(value, out) {
      if (!tried) copy(value);
      tried = true;
      check(value).write(new DataOutput(out));
    },
    read,
    writeKey(value, out) {
      need("compareTo", "to be a key");
      need("hashCode", "to be a key");
      const at = out.extend(1);
      check(value).write(new DataOutput(out));
      out.patchLength(at);
    },
    readKey: (input) => readExactly(input, input.vlong()),
    compare(a, b) {
      need("compareTo", "to be compared");
      const order = a.compareTo!(b);
      if (typeof order === "number" && !Number.isNaN(order)) return order;
      throw new ValueError(`${name}: compareTo must return a number, not ${preview(order)}`);
    },
    hash(value) {
      need("hashCode", "to be a key");
      const hash = value.hashCode!();
      if (Number.isInteger(hash)) return hash | 0;
      throw new ValueError(`${name}: hashCode must return an integer, not ${preview(hash)}`);
    },
    print(value, printer) {
      need("toString", "to be printed");
      printer.text(check(value).toString());
    },
  };
}
