// Pipes and devices may have nothing to give for a long time, so they are read without blocking the thread.

import { createReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import { local } from "./local.ts";

/** Copies a stream to a new, private file. `-` is standard input. */
export async function saveStream(name: string, path: string, signal: AbortSignal | undefined): Promise<void> {
  const stream = name === "-" ? process.stdin : createReadStream(name);
  local.writePrivately(path, "");
  for await (const chunk of signal ? addAbortSignal(signal, stream) : stream) local.write(path, chunk);
}
