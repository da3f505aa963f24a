// Describes how a fold that stays in JavaScript takes a value straight from the cells that the kernels make of a row,
// so that no row, key or Decimal has to be made. Such values overtake the others, so their order must not count.
import { CELL_VALUE, MAX } from "../../kernels/layout.ts";
import type { ByteReader } from "../../types/byte-reader.ts";
import type { Scratch } from "../scratch.ts";
import type { Fold } from "./aggregator.ts";
import { type Cells, cellsOf, readCell } from "./cells.ts";

export interface Feed<S> extends Pick<Cells<unknown, S>, "codes" | "sources"> {
  start(cells: ByteReader): S;
  add(state: S, cells: ByteReader): S;
}

const FEEDS = new WeakMap<object, Feed<unknown>>();

export function withFeed<F extends Fold<never, unknown, unknown>>(fold: F, feed: Feed<unknown> | undefined): F {
  if (feed) FEEDS.set(fold, feed);
  return fold;
}

export function feedOf(fold: Fold<unknown, unknown, unknown>): Feed<unknown> | undefined {
  const cells = cellsOf(fold);
  if (!cells) return FEEDS.get(fold);
  // The states of cells never grow, so they need no scratch.
  const add = (state: unknown, input: ByteReader): unknown => fold.merge(state, cells.read(input), {} as Scratch);
  return { codes: cells.codes, sources: cells.sources, start: cells.read, add };
}

/** For a fold of numbers that stand for its values. As in a maximum, a missing one is minus infinity. */
export function numberFeed<S>({ start, add }: Pick<Fold<number, S, unknown>, "start" | "add">): Feed<S> {
  return {
    codes: [MAX],
    sources: [{ step: CELL_VALUE, path: [] }],
    start: (cells) => start(readCell(cells)),
    add: (state, cells) => add(state, readCell(cells)),
  };
}

/** A `numberFeed` for values that may be missing. With only those, the state is `none`. */
export function feedOfPresent<S>(feed: Feed<S>, none: S): Feed<S> {
  const add = (state: S, cells: ByteReader): S => {
    if (cells.view.getFloat64(cells.position, true) > -Infinity)
      return state === none ? feed.start(cells) : feed.add(state, cells);
    readCell(cells);
    return state;
  };
  return { ...feed, start: (cells) => add(none, cells), add };
}

/** The state is an array of the parts' states. */
export function joinedFeeds(parts: readonly Feed<unknown>[]): Feed<unknown[]> {
  return {
    codes: parts.flatMap(({ codes }) => codes),
    sources: parts.flatMap(({ sources }) => sources),
    start: (cells) => parts.map((part) => part.start(cells)),
    add(states, cells) {
      for (let i = 0; i < parts.length; i++) states[i] = parts[i]!.add(states[i], cells);
      return states;
    },
  };
}
