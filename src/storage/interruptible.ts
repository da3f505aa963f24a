// Local reads block, and a signal is heard only when the event loop gets a turn.
import { nowMs } from "../clock.ts";

const TURN_MS = 50;
let lastTurn = 0;

/** Throws if the run has been stopped. It is cheap to call often: it waits only now and then. */
export async function yieldToEventLoop(signal: AbortSignal | undefined): Promise<void> {
  if (nowMs() - lastTurn > TURN_MS) {
    await new Promise(setImmediate);
    lastTurn = nowMs();
  }
  signal?.throwIfAborted();
}

export async function* interruptible<T>(chunks: AsyncIterable<T>, signal: AbortSignal | undefined): AsyncIterable<T> {
  for await (const chunk of chunks) {
    await yieldToEventLoop(signal);
    yield chunk;
  }
}
