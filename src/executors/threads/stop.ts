import type { Worker } from "node:worker_threads";

export const STOP_MS = 1000;

/**
 * Ends a thread, and says whether it has ended by then. One that is inside a system call or native code cannot be
 * stopped, nor from Node 24 on one in a loop that calls nothing but `new Array`.
 */
export function stopThread(thread: Worker, waitMs: number = STOP_MS): Promise<boolean> {
  return Promise.race([
    thread.terminate().then(() => true),
    new Promise<boolean>((resolve) => setTimeout(resolve, waitMs, false).unref()),
  ]);
}
