import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate, setTimeout } from "node:timers/promises";
import { defineFlow, results } from "howdah";
import { expect, onTestFinished, test } from "vitest";
import { all, errorOf, flowAt, numbersFile, range, resultOf } from "./support.ts";

test("calls overlap up to the limit, and their results keep the input's order", async () => {
  let [running, most] = [0, 0];
  async function call(n) {
    most = Math.max(most, ++running);
    for (let turns = (n * 7) % 11; turns >= 0; turns--) await setImmediate();
    running--;
    return n * 2;
  }
  const doubled = await resultOf(range(300), (own) => own.mapAsync(call, { concurrency: 7 }));
  expect([doubled, most]).toEqual([range(300).map((n) => n * 2), 7]);
});

test("the limit holds across workers", async () => {
  const LIMIT = 6;
  let [running, most] = [0, 0];
  let isOpen = false;
  const threads = new Set();
  // Slow answers keep the first worker busy until the second has started.
  const server = createServer(async (request, response) => {
    const [, thread, line] = request.url.split("/");
    most = Math.max(most, ++running);
    isOpen = threads.add(thread).size > 1;
    await setTimeout(isOpen ? 5 : 100);
    running--;
    response.end(line);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const job = flowAt(
    `const call = async (line) => (await fetch("http://127.0.0.1:${server.address().port}/" + threadId + "/" + line)).text();
    return source().mapAsync(call, { concurrency: ${LIMIT} });`,
    'import { threadId } from "node:worker_threads";',
  );
  const lines = await all(results(job, { input: numbersFile(300), workers: 2, splitSize: 100 }));
  expect([lines, most, threads.size]).toEqual([range(300).map(String), LIMIT, 2]);
});

test.each([
  ["before a sort", (called) => called.sortBy((n) => n)],
  ["used twice", (called) => called.union(called)],
  ["held and read", (called) => called.cross(called)],
  ["before another", (called) => called.mapAsync((n) => n)],
  ["written by several reducers", (called) => called],
])("a call is made once for each record when its dataset is %s", async (_name, build) => {
  const seen = [];
  await resultOf(range(20), (own) => build(own.mapAsync((n) => seen.push(n))), { reducers: 3 });
  expect(seen).toEqual(range(20));
});

test("a call and what follows it know their own record's place, and can count", async () => {
  const input = numbersFile(3);
  const flow = defineFlow(({ source }) =>
    source()
      .mapAsync((_line, ctx) => setImmediate().then(() => ctx.offset))
      .map((offset, ctx) => [offset, ctx.offset, ctx.file]),
  );
  expect(await all(results(flow, { input }))).toEqual([0, 2, 4].map((offset) => [offset, offset, input]));
});

test("a call that throws is tried again as often as allowed", async () => {
  const tries = [0, 0, 0];
  const call = async (n) => (tries[n]++ < n ? Promise.reject(new Error("busy")) : n);
  expect(await resultOf(range(3), (own) => own.mapAsync(call, { retries: 2 }))).toEqual([0, 1, 2]);
  expect(tries).toEqual([1, 2, 3]);
});

test("a failure names the call's own record, and no further calls start", async () => {
  let calls = 0;
  async function call(line) {
    calls++;
    if (line === "2") throw new Error("refused");
    return line;
  }
  const flow = defineFlow(({ source }) => source().mapAsync(call, { concurrency: 2, retries: 1 }));
  const { failure } = await errorOf(all(results(flow, { input: numbersFile(1000) })));
  expect(failure).toMatchObject({
    reason: "mapAsync failed: Error: refused (the call was tried 2 times)",
    record: "'2'",
    offset: 4,
    site: expect.stringMatching(/map-async.test.ts:\d+/),
  });
  expect(calls).toBeLessThan(50);
});

test("a call that a retry would cure is not blamed for the failure of a later one", async () => {
  const tries = [0, 0];
  let release = () => {};
  const laterHasFailed = new Promise((resolve) => {
    release = resolve;
  });
  async function call(n) {
    if (n === 1 && ++tries[1] === 2) release();
    if (n === 1) throw new Error("gone");
    await laterHasFailed.then(() => setImmediate());
    if (tries[0]++ === 0) throw new Error("busy");
    return n;
  }
  const { message } = await errorOf(resultOf([0, 1], (own) => own.mapAsync(call, { retries: 1 })));
  expect(message).toContain("gone");
});

test("batches reach a call whole and in order, the last one too", async () => {
  const batches = await resultOf(range(7), (own) => own.batch(3).mapAsync(async (batch) => batch.join("")));
  expect(batches).toEqual(["012", "345", "6"]);
});
