// The cookbook's flows on larger inputs, against plain loops over arrays.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import "../../examples/sessions.test.ts";
import { COMMAND, folderWith, ROOT } from "../support/command.ts";
import { csv, documents, events, jsonl, shop, site } from "./flow-inputs.ts";

const DIVIDED = ["--split-size", "2k", "--workers", "2", "--reducers", "3"];

/** It does not block, since a test's own server must answer meanwhile. */
async function linesOf(example, files, ...flags) {
  const args = [COMMAND, "run", join(ROOT, "examples", example), ...Object.keys(files), "-", ...DIVIDED, ...flags];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folderWith(files) });
  return stdout.trimEnd().split("\n");
}

const sortedSet = (items) => [...new Set(items)].sort();

test("a session starts at each time that has none in the half hour before it", async () => {
  const log = events();
  const expected = sortedSet(log.map(({ user }) => user)).flatMap((user) => {
    const own = log.filter((event) => event.user === user).map(({ time }) => time);
    const follows = (a, b) => a > b && Date.parse(a) - Date.parse(b) <= 30 * 60_000;
    const starts = sortedSet(own).filter((time) => !own.some((other) => follows(time, other)));
    return starts.map((start, i) => {
      const within = own.filter((time) => time >= start && !(time >= starts[i + 1])).sort();
      return `${user},${start},${within.at(-1)},${within.length}`;
    });
  });
  expect(await linesOf("sessions.ts", { log: csv(log) })).toEqual(["user,start,end,events", ...expected]);
});

test("the best products of each country are those that nested loops find", async () => {
  const { orders, users, products } = shop();
  const expected = sortedSet(users.map(({ country }) => country)).flatMap((country) => {
    const local = orders.filter(({ user }) => users.some((each) => each.id === user && each.country === country));
    const sold = (id) => local.reduce((sum, { product, count }) => sum + (product === id ? count : 0), 0);
    return products
      .map(({ id, cents }) => ({ id, cents: cents * sold(id) }))
      .sort((a, b) => b.cents - a.cents || (a.id < b.id ? -1 : 1))
      .slice(0, 3)
      .map(({ id, cents }) => `${country},${id},${cents}`);
  });
  const files = { orders: jsonl(orders), users: csv(users), products: csv(products) };
  expect(await linesOf("top-products.ts", files)).toEqual(["country,product,cents", ...expected]);
});

test("TF-IDF follows its definition", async () => {
  const all = documents();
  const wordsOf = new Map(all.map(({ id, text }) => [id, text.split(" ").filter(Boolean)]));
  const expected = sortedSet([...wordsOf.values()].flat()).flatMap((word) => {
    const ids = sortedSet(wordsOf.keys()).filter((id) => wordsOf.get(id).includes(word));
    const count = (id) => wordsOf.get(id).filter((each) => each === word).length;
    return ids.map((id) => `${word}\t${id}\t${(count(id) * Math.log(all.length / ids.length)).toFixed(4)}`);
  });
  expect(await linesOf("tf-idf.ts", { documents: jsonl(all) })).toEqual(expected);
});

test("PageRank converges on the solution of its equations", async () => {
  const pages = site();
  const ranks = new Map(pages.map(({ page }) => [page, 0]));
  // Gauss-Seidel, which takes another path to the same solution.
  for (let sweep = 0; sweep < 100; sweep++) {
    for (const { page } of pages) {
      let sum = 0;
      for (const { page: from, links } of pages)
        for (const to of links) if (to === page) sum += ranks.get(from) / links.length;
      ranks.set(page, 0.15 + 0.85 * sum);
    }
  }
  const rows = (await linesOf("pagerank.ts", { site: jsonl(pages) })).map((line) => line.split("\t"));
  expect(rows.map(([page]) => page)).toEqual(sortedSet(ranks.keys()));
  // Rounding takes up to 0.005 of this.
  for (const [page, rank] of rows) expect(Math.abs(rank - ranks.get(page)), page).toBeLessThan(0.006);
});

test("MinHash finds the pairs that a comparison of all pairs does", async () => {
  const all = documents().sort((a, b) => (a.id < b.id ? -1 : 1));
  const shingles = all.map(({ text }) =>
    sortedSet(Array.from(text.matchAll(/(?<!\S)(?=(\S+ \S+ \S+))/g), ([, run]) => run)),
  );
  const pairs = all.flatMap((a, i) =>
    all.slice(i + 1).map((b, after) => {
      const [own, other] = [shingles[i], shingles[i + 1 + after]];
      const shared = own.filter((run) => other.includes(run)).length;
      return [a.id, b.id, shared / (own.length + other.length - shared)];
    }),
  );
  const expected = pairs.filter(([, , similarity]) => similarity >= 0.7).map((pair) => pair.join("\t"));
  expect(expected.length).toBeGreaterThan(30);
  expect(pairs.some(([, , similarity]) => similarity > 0.5 && similarity < 0.7)).toBe(true);
  expect(await linesOf("near-duplicates.ts", { documents: jsonl(documents()) })).toEqual(expected);
});

/** `statusOf(id, tries)` decides each answer. None goes out until `together` calls have been under way at once. */
async function stockService(statusOf, together = 1) {
  const seen = { tries: new Map(), mostAtOnce: 0 };
  const waiting = [];
  const server = createServer((request, response) => {
    const id = Number(request.url.split("=")[1]);
    seen.tries.set(id, (seen.tries.get(id) ?? 0) + 1);
    waiting.push(() => response.writeHead(statusOf(id, seen.tries.get(id))).end(JSON.stringify({ stock: 2 * id })));
    seen.mostAtOnce = Math.max(seen.mostAtOnce, waiting.length);
    if (seen.mostAtOnce < together) return;
    // The newest goes first, so answers overtake one another. The wait lets a call too many show itself.
    setTimeout(() => {
      for (const answer of waiting.splice(0).reverse()) answer();
    }, 10);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { seen, flags: ["--service", `http://127.0.0.1:${server.address().port}/stock`] };
}

test("calls to a service keep their order and their limit, and are tried again", async () => {
  const ids = Array.from({ length: 200 }, (_, id) => id);
  const failures = (id) => (id % 50 === 7 ? 3 : 0);
  const { seen, flags } = await stockService((id, tries) => (tries <= failures(id) ? 503 : id % 9 ? 200 : 404), 8);
  const products = csv(ids.map((id) => ({ id, name: "a name that fills several splits" })));
  const lines = await linesOf("call-service.ts", { products }, ...flags);
  expect(lines.map(JSON.parse)).toEqual(ids.map((id) => ({ id: `${id}`, stock: id % 9 ? 2 * id : null })));
  expect(seen).toEqual({ mostAtOnce: 8, tries: new Map(ids.map((id) => [id, failures(id) + 1])) });
});

test("a service that keeps failing stops the flow after its retries", async () => {
  const { seen, flags } = await stockService(() => 503);
  await expect(linesOf("call-service.ts", { products: "id\n1\n" }, ...flags)).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/mapAsync.*the service answered 503/),
  });
  expect(seen.tries).toEqual(new Map([[1, 4]]));
});
