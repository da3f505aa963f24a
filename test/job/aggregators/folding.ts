import { ByteReader, ByteWriter, defineJob, runInMemory, t } from "howdah";

/** What a job gives for one key with these values. */
export async function resultOf(reduce, value, values) {
  const job = defineJob({ key: t.int, value, reduce });
  const { output } = await runInMemory(
    job,
    values.map((each) => [0, each]),
  );
  return output[0][1];
}

export function bytesOf(codec, value) {
  const out = new ByteWriter();
  codec.write(value, out);
  return out.contents();
}

/** A state as reduce would receive it. */
export function shuffled(fold, state) {
  const input = new ByteReader(bytesOf(fold.state, state));
  const received = fold.state.read(input);
  if (input.position !== input.end) throw new Error("the state has bytes that were not read");
  return received;
}

export function stateOf(fold, [first, ...rest]) {
  return rest.reduce((state, value) => fold.add(state, value), fold.start(first));
}

/** Numbers from 0 up to 1, the same ones for the same seed. */
export function seeded(seed) {
  let state = seed;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state;
  };
  return () => ((next() % 2 ** 26) * 2 ** 26 + (next() % 2 ** 26)) / 2 ** 52;
}

const arrayScratch = {
  sortedSpool(type) {
    const values = [];
    return {
      add: (value) => values.push(value),
      get size() {
        return values.length;
      },
      [Symbol.iterator]: () => values.sort(type.compare).values(),
    };
  },
};

/** Cuts the values at random, folds each run, and merges the states in a random grouping and order. */
export function foldInPieces(fold, values, random) {
  const states = [];
  for (let start = 0; start < values.length; ) {
    const end = start + 1 + Math.floor(random() ** 3 * values.length);
    states.push(shuffled(fold, stateOf(fold, values.slice(start, end))));
    start = end;
  }
  const take = () => states.splice(Math.floor(random() * states.length), 1)[0];
  while (states.length > 1) states.push(fold.merge(take(), take(), arrayScratch));
  return fold.finish(states[0]);
}
