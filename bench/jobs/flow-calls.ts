import { setTimeout } from "node:timers/promises";
import { defineFlow } from "howdah";

export default defineFlow(({ source }) =>
  source().mapAsync((line) => setTimeout(100, `${line}\tdone`), { concurrency: 50 }),
);
