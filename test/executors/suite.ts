// Jobs that every executor must give the same bytes for. Each answer is worked out here, without the engine.
import { join } from "node:path";
import { ROOT } from "../support/command.ts";

const range = (count) => Array.from({ length: count }, (_, i) => i);
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");

/** Sums `[key, amount]` pairs by key, in the order of the keys. */
function sums(pairs) {
  const totals = new Map();
  for (const [key, amount] of pairs) totals.set(key, (totals.get(key) ?? 0) + amount);
  return [...totals].sort(([a], [b]) => (a < b ? -1 : 1));
}

const partOf = (pairs) => textOf(pairs.map((pair) => pair.join("\t")));

function sales() {
  const users = range(40).map((i) => ({ id: `u${i}`, country: `c${(i * i) % 7}` }));
  const products = range(12).map((i) => ({ id: `p${i}`, cents: 99 + 37 * i }));
  const orders = range(600).map((i) => ({ user: `u${(i * 7) % 43}`, product: `p${(i * 5) % 13}`, count: 1 + (i % 4) }));
  const sold = orders.flatMap(({ user, product, count }) => {
    const [buyer, item] = [users.find(({ id }) => id === user), products.find(({ id }) => id === product)];
    return buyer && item ? [[buyer.country, count * item.cents]] : [];
  });
  return {
    name: "orders joined to users, then to products, then summed",
    job: join(ROOT, "examples/sales-by-country.ts"),
    inputs: {
      orders: textOf(orders.map((order) => JSON.stringify(order))),
      users: textOf(["id,country", ...users.map(({ id, country }) => `${id},${country}`)]),
      products: textOf(["id,cents", ...products.map(({ id, cents }) => `${id},${cents}`)]),
    },
    parts: [partOf(sums(sold))],
  };
}

function readTwice() {
  const words = range(900).map((i) => `${"abc"[i % 3]}${(i * i) % 17}`);
  const totals = new Map(sums(words.map((word) => [word[0], 1])));
  const counts = sums(words.map((word) => [word, 1]));
  return {
    name: "a result that is read twice, and results on both sides of a join",
    job: join(ROOT, "test/executors/jobs/read-twice.ts"),
    inputs: { input: textOf(words) },
    parts: [partOf(counts.map(([word, count]) => [`${word} ${count}`, totals.get(word[0])]))],
  };
}

function rounds() {
  const numbers = range(900).map((i) => (i * 7919) % 1300);
  const hundreds = sums(numbers.map((number) => [Math.floor(number / 100), 1]));
  return {
    name: "a round that is repeated",
    job: join(ROOT, "test/executors/jobs/rounds.ts"),
    inputs: { input: textOf(numbers) },
    // A small LongWritable is its own hash.
    parts: [0, 1].map((part) => partOf(hundreds.filter(([key]) => key % 2 === part))),
  };
}

export const SUITE = [sales(), readTwice(), rounds()];

/** The arguments that name a case's inputs, once each is in a file of its own name. */
export function inputArguments({ inputs }) {
  return "input" in inputs ? ["input"] : Object.keys(inputs).map((name) => `${name}=${name}`);
}

/** A job that every executor must fail. */
export const LATE_EMIT = { job: join(ROOT, "test/executors/jobs/late-emit.ts"), message: /await/ };
