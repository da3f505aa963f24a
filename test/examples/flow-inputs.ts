// Seeded inputs for the cookbook's flows, far larger than those in examples/data.

/** Returns what draws an integer below its argument. */
function drawing(seed) {
  let state = seed;
  return (bound) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % bound;
  };
}

const times = (count, itemOf) => Array.from({ length: count }, (_, i) => itemOf(i));
const wordOf = (number) => `${number}`.replace(/\d/g, (digit) => "abcdefghié"[digit]);

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
export const csv = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells}\n`).join("");

export function events() {
  const draw = drawing(1);
  return times(3000, () => ({ user: `u${draw(40)}`, time: new Date(draw(2000) * 60_000).toISOString() }));
}

/** Some orders name a user or a product that is unknown. */
export function shop() {
  const draw = drawing(2);
  return {
    users: times(200, (i) => ({ id: `u${i}`, country: `c${draw(9)}` })),
    products: times(40, (i) => ({ id: `p${i}`, cents: 100 * (1 + draw(5)) })),
    orders: times(3000, () => ({ user: `u${draw(220)}`, product: `p${draw(44)}`, count: 1 + draw(3) })),
  };
}

/** Some pages have no links, and some links lead to no page. */
export function site() {
  const draw = drawing(3);
  return times(150, (i) => ({ page: `p${i}`, links: times(draw(5), () => `p${draw(1 + draw(160))}`) }));
}

/** Many are copies of an earlier one with up to three words changed. The first two are too short for a shingle. */
export function documents() {
  const draw = drawing(4);
  const word = () => wordOf(draw(1 + draw(300)));
  const texts = [[], ["hi"]];
  while (texts.length < 120) {
    const words = texts.length > 10 && draw(2) ? [...texts[2 + draw(texts.length - 2)]] : times(40, word);
    for (let changes = draw(4); changes > 0; changes--) words[draw(words.length)] = word();
    texts.push(words);
  }
  return texts.map((words, i) => ({ id: `d${i}`, text: words.join(" ") }));
}
