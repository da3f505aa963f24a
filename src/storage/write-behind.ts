// Has the disk take a growing file while the thread goes on working, which leaves little for the commit's sync.

import { MiB } from "../sizes.ts";
import { disk } from "./local.ts";

const STRIDE_BYTES = 32 * MiB;

export class WriteBehind {
  readonly #path: string;
  #file: number | undefined;
  #unsynced = 0;
  #syncs: Promise<void>[] = [];

  constructor(path: string) {
    this.#path = path;
  }

  grew(bytes: number): void {
    this.#unsynced += bytes;
    if (this.#unsynced < STRIDE_BYTES) return;
    this.#unsynced = 0;
    this.#file ??= disk.open(this.#path, "r+");
    const sync = disk.sync(this.#file, "data");
    sync.catch(() => {});
    this.#syncs.push(sync);
  }

  /** Rejects if a sync failed. Linux reports a lost write only once, so the commit's own sync would not hear of it. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#syncs);
    if (this.#file !== undefined) disk.close(this.#file);
    this.#file = undefined;
    await Promise.all(this.#syncs);
  }
}
