import type { Type } from "../types/type.ts";

/** A collection that moves to disk when it outgrows its share of memory. It can be read any number of times. */
export interface Spool<T> extends Iterable<T> {
  readonly size: number;
  /** Copies the value. Not to be called while the spool is being read. */
  add(value: T): void;
}

/** MemoryPool for the values of one key. What is made here is released when the next key comes. */
export interface Scratch {
  /** Values come back in the order they were added. */
  spool<T>(type: Type<T>): Spool<T>;
  /** Values come back in the order of their type. */
  sortedSpool<T>(type: Type<T>): Spool<T>;
}
