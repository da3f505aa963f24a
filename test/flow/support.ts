import { join } from "node:path";
import { defineFlow, records, results } from "howdah";
import { folderWith } from "../support/command.ts";

export async function all(iterable) {
  const values = [];
  for await (const value of iterable) values.push(value);
  return values;
}

/** What `build(dataset)` makes of these values. */
export function resultOf(values, build, options = {}) {
  const flow = defineFlow(({ source }) => build(source()));
  return all(results(flow, { input: records(values), memory: "64m", ...options }));
}

/** The error of a call that must fail. */
export function errorOf(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`it gave ${value}`)),
    (error) => error,
  );
}

/** The source of a flow's file, in which `body` starts on line 3. */
export function flowFile(body, before = "") {
  return `import { agg, defineFlow, defineJob, desc, read, t, write } from "howdah"; ${before}
export default defineFlow(({ source }) => {
${body}
});
`;
}

export function flowAt(body, before = "") {
  return join(folderWith({ "flow.ts": flowFile(body, before) }), "flow.ts");
}

export const range = (length) => Array.from({ length }, (_, i) => i);
export const linesOf = (values) => values.map((value) => `${value}\n`).join("");

/** A file with the numbers below `length`, one on each line. */
export const numbersFile = (length) => join(folderWith({ "in.txt": linesOf(range(length)) }), "in.txt");
