// Settings of V8 that suit a process which does nothing but run a job. A library must not change them for its host.
import { createRequire } from "node:module";

/**
 * By then the code that runs for each record has been optimised, and the threads have loaded Node's own code, whose
 * cache V8 refuses once a flag has changed.
 */
const WARMING_MS = 150;

/**
 * Node 20 optimises a function after a few hundred calls. That takes in all the code that runs once for each chunk or
 * batch, and compiling it costs more than it ever saves: a sixth of a sort. Later versions wait longer by themselves.
 */
export function tuneForThreads(): void {
  if (!process.versions.v8.startsWith("11.")) return;
  const tune = (): void => createRequire(import.meta.url)("node:v8").setFlagsFromString("--interrupt-budget=1500000");
  process.once("worker", (worker) => worker.once("online", () => setTimeout(tune, WARMING_MS).unref()));
}
