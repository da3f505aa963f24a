// Standard output, written from the inspecting thread. A slow reader holds the job back, so nothing piles up.

import { JobError, systemReason } from "../../errors.ts";
import type { PartFile } from "../../job/output-format.ts";
import { KiB } from "../../sizes.ts";
import { writeBlocking } from "../../storage/printing.ts";

export class Screen implements PartFile {
  readonly bufferBytes = 64 * KiB;
  /** Set once the limit is reached, or the reader has left as `head` does. */
  full = false;
  /** Whether no record has been counted. */
  empty = true;
  #text = "";
  #left: number;

  constructor(limit: number) {
    this.#left = limit;
  }

  /** Part of a line. */
  text(text: string): void {
    this.#text += text;
    if (this.#text.length >= this.bufferBytes) this.flush();
  }

  line(text: string): void {
    this.text(`${text}\n`);
    this.count();
  }

  /** Counts a record against the limit. `beforeStop` can finish what is being written. */
  count(beforeStop?: () => void): void {
    this.empty = false;
    if (--this.#left > 0) return;
    beforeStop?.();
    this.flush();
    this.#stop();
  }

  flush(): void {
    const text = this.#text;
    this.#text = "";
    this.write(Buffer.from(text));
  }

  write(bytes: Uint8Array): void {
    try {
      if (!this.full) writeBlocking(1, bytes);
    } catch (thrown) {
      const error = thrown as NodeJS.ErrnoException;
      if (error.code === "EPIPE") this.#stop();
      throw new JobError({ reason: `cannot print the stage: ${systemReason(error)}` });
    }
  }

  /** Ends the task. The error may come out in any wrapping, so the caller knows it by `full`. */
  #stop(): never {
    this.full = true;
    throw new JobError({ reason: "nothing more is wanted" });
  }
}
