import type { OutputTypes } from "../job/output-format.ts";
import { ByteWriter } from "../types/byte-writer.ts";

const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

/** A checksum of the pairs that a mapper emitted. It ignores their order, which an async mapper need not repeat. */
export class EmitDigest {
  readonly #encoded = new ByteWriter();
  #count = 0;
  #sum = 0;

  /** Takes copies, since encoding would use up an iterable that the job gave. */
  add(types: OutputTypes<unknown, unknown>, key: unknown, value: unknown): void {
    const out = this.#encoded;
    out.length = 0;
    try {
      types.key.write(key, out);
      types.value.write(value, out);
    } catch {
      // An aggregator or a text output may take a value that cannot be encoded, so it counts as far as it could be.
    }
    const { bytes, length } = out;
    let hash = FNV_OFFSET;
    for (let i = 0; i < length; i++) hash = Math.imul(hash ^ bytes[i]!, FNV_PRIME);
    // FNV is nearly linear in the last byte, so in a plain sum the counts 1 and 3 could pass for 2 and 2.
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    this.#sum = (this.#sum + (hash ^ (hash >>> 16))) | 0;
    this.#count++;
  }

  equals(other: EmitDigest): boolean {
    return this.#count === other.#count && this.#sum === other.#sum;
  }
}
