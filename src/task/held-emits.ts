import { ValueError } from "../errors.ts";
import { bufferOf } from "../types/bytes.ts";
import type { EmitDigest } from "./emit-digest.ts";
import type { Sink } from "./sink.ts";

/** A sink that gives every pair to `emit`, even one whose key came as bytes. */
export function decodingSink(types: Sink["types"], emit: Sink["emit"]): Sink {
  return {
    types,
    emit,
    emitBytes(view, start, end, value) {
      types.key.byteString!.check(view, start, end);
      emit(types.key.byteString!.decode(bufferOf(view), start, end), value);
    },
  };
}

/** Holds what a record emits until map has returned, so that a record which is set aside leaves nothing behind. */
export class HeldEmits {
  readonly #digest: EmitDigest | undefined;
  #held: (readonly [sink: Sink, key: unknown, value: unknown])[] = [];
  /** Setup and cleanup are no records, and may emit more than memory holds. */
  holding = false;

  /** `digest` is told of each pair that is sent on. */
  constructor(digest: EmitDigest | undefined) {
    this.#digest = digest;
  }

  readonly before = (sink: Sink): Sink => {
    const { key: keys, value: values } = sink.types;
    return decodingSink(sink.types, (key, value) => {
      if (this.holding) this.#held.push([sink, keys.copy(key), values.copy(value)]);
      else this.#send(sink, keys.copy(key), values.copy(value));
    });
  };

  #send(sink: Sink, key: unknown, value: unknown): void {
    sink.emit(key, value);
    this.#digest?.add(sink.types, key, value);
  }

  /**
   * A sink may refuse a pair that its types accept, as text output does a line break. If that is the record's first
   * pair, nothing of the record has left, and the refusal is returned. After that it is too late, and it is thrown.
   */
  release(): ValueError | undefined {
    const held = this.#held;
    this.drop();
    for (const [position, [sink, key, value]] of held.entries()) {
      try {
        this.#send(sink, key, value);
      } catch (error) {
        if (position === 0 && error instanceof ValueError) return error;
        throw error;
      }
    }
    return undefined;
  }

  drop(): void {
    this.#held = [];
  }
}
