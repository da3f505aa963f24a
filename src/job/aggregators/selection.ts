// Finds the values that have some ranks, without putting the others in order.

/** Moves the values about until each of the ranks, which are in order, holds the value that a sort would put there. */
export function placeRanks<T>(values: T[], ranks: readonly number[], compare: (a: T, b: T) => number): void {
  const pending = [{ low: 0, high: values.length - 1, ranks }];
  for (let range = pending.pop(); range; range = pending.pop()) {
    const { low, high, ranks } = range;
    if (low >= high || ranks.length === 0) continue;
    const [below, above] = partition(values, low, high, compare);
    pending.push(
      { low, high: below, ranks: ranks.filter((rank) => rank <= below) },
      { low: above, high, ranks: ranks.filter((rank) => rank >= above) },
    );
  }
}

/** Hoare's, round a random pivot so that no input is slow. Returns where the lower values end and the higher start. */
function partition<T>(values: T[], low: number, high: number, compare: (a: T, b: T) => number): [number, number] {
  const pivot = values[low + Math.floor(Math.random() * (high - low + 1))]!;
  let [up, down] = [low, high];
  while (up <= down) {
    while (compare(values[up]!, pivot) < 0) up++;
    while (compare(values[down]!, pivot) > 0) down--;
    if (up > down) break;
    const moved = values[up]!;
    values[up++] = values[down]!;
    values[down--] = moved;
  }
  return [down, up];
}

/** The same for values that come in order, which are read once. */
export function takeRanks<T>(values: Iterable<T>, ranks: readonly number[]): Map<number, T> {
  const found = new Map<number, T>();
  let rank = 0;
  for (const value of values) {
    if (rank++ === ranks[found.size]) found.set(rank - 1, value);
    if (found.size === ranks.length) break;
  }
  return found;
}
