// Finds the steps that repeat, so that a loop is shown once however many rounds it ran.
import type { Step } from "./steps.ts";

/** Steps that are shown as one: a step alone, or the same step of each round of a loop. */
export type Repeats = readonly [Step, ...Step[]];

/** A step alone, or a loop with the steps of its round. */
export type Section = readonly [Repeats, ...Repeats[]];

/** Fewer are easy to read one by one, and may be alike by chance. */
const MIN_ROUNDS = 3;
const MIN_STEPS = 6;

export function sectionsOf(steps: readonly Step[]): Section[] {
  const places = new Map<string | number, number>(steps.map(({ node }, i) => [node.number, i]));
  const shapes = steps.map(({ node, role, reduce, combines, reducers }) =>
    JSON.stringify([node.mapOperations, node.reduceOperations, node.reads.length, role, reduce, combines, reducers]),
  );
  const sources = steps.map(({ node }) => [...node.reads, ...node.sides]);
  /** A later round does the same work, on the same data or on data that is as many steps later. */
  const repeats = (early: number, late: number): boolean =>
    shapes[early] === shapes[late] &&
    sources[early]!.length === sources[late]!.length &&
    sources[early]!.every((source, i) => {
      const other = sources[late]![i]!;
      return source === other || places.get(other)! - places.get(source)! === late - early;
    });

  const sections: Section[] = [];
  // From the end, since a first round often differs, and a search from there would start in the middle of one.
  for (let end = steps.length; end > 0; ) {
    let best = { length: 1, rounds: 1 };
    for (let length = 1; length * MIN_ROUNDS <= end; length++) {
      let start = end - length;
      while (start > 0 && repeats(start - 1, start - 1 + length)) start--;
      const rounds = Math.floor((end - start) / length);
      if (rounds >= MIN_ROUNDS && rounds * length >= MIN_STEPS && rounds * length > best.rounds * best.length)
        best = { length, rounds };
    }
    const { length, rounds } = best;
    const start = end - length * rounds;
    const repeatsOf = (offset: number): Repeats => [
      steps[start + offset]!,
      ...steps.slice(start + offset + 1, end).filter((_, i) => (i + 1) % length === 0),
    ];
    sections.push([repeatsOf(0), ...Array.from({ length: length - 1 }, (_, i) => repeatsOf(i + 1))]);
    end = start;
  }
  return sections.reverse();
}

/** As in "step 3" or "steps 3, 5 … 201". */
export function nameOf(steps: readonly Step[]): string {
  const numbers = steps.map(({ node }) => node.number);
  if (numbers.length === 1) return `step ${numbers[0]}`;
  return `steps ${numbers.length > 3 ? `${numbers[0]}, ${numbers[1]} … ${numbers.at(-1)}` : numbers.join(", ")}`;
}

/** As in "steps 3 to 202". */
export function rangeOf(section: Section): string {
  return `steps ${section[0][0].node.number} to ${section.at(-1)!.at(-1)!.node.number}`;
}
