// The driver's view of the files that finished tasks have left.

import { crc32 } from "node:zlib";
import { JobError, trying } from "../errors.ts";
import { RunStore } from "../shuffle/store.ts";
import { interruptible } from "../storage/interruptible.ts";
import type { InputEntry } from "../storage/lister.ts";
import type { SavedFile } from "../task/attempt-files.ts";
import { pathOf } from "../task/attempt-files.ts";
import type { Executor } from "./executor.ts";

export type StoredFile = Pick<SavedFile, "folder" | "stored" | "size" | "checksum">;

export class TaskFiles {
  /** Missing on a cluster, where the files are out of reach and the store checks them itself. */
  readonly runs: RunStore | undefined;
  readonly #executor: Executor;
  readonly #signal: AbortSignal | undefined;

  constructor(executor: Executor, signal: AbortSignal | undefined) {
    const { store, folders } = executor;
    this.runs = "readAt" in store ? new RunStore(store, folders.scratch, "driver") : undefined;
    this.#executor = executor;
    this.#signal = signal;
  }

  /** Whether they all still have their length and their checksum. */
  async intact(files: readonly StoredFile[]): Promise<boolean> {
    for (const file of files) {
      const found = await this.#checksumOf(file).catch(() => this.#signal?.throwIfAborted());
      if (found !== file.checksum) return false;
    }
    return true;
  }

  async #checksumOf(file: StoredFile): Promise<number | undefined> {
    const store = this.runs!.files;
    const entry = store.entry(pathOf(file, this.#executor.folders));
    let checksum = 0;
    for await (const chunk of interruptible(store.read(entry), this.#signal)) checksum = crc32(chunk, checksum);
    return entry.size === file.size ? checksum : undefined;
  }

  /** Unlike a run, a part has no checksums inside, so it is checked whole before a later step reads it. */
  async asInputs(parts: readonly SavedFile[], label: string): Promise<InputEntry[]> {
    const store = this.runs?.files;
    const entries: InputEntry[] = [];
    for (const part of parts) {
      const [name, path] = [`${label}/${part.name}`, pathOf(part, this.#executor.folders)];
      const remote = { name, path, size: part.size, modifiedMs: 0, remote: true };
      entries.push(store ? trying(`read the scratch file ${path}`, () => store.entry(path, name)) : remote);
      if (store && !(await this.intact([part]))) {
        throw new JobError({ reason: `the scratch file ${path} is corrupt. Check the disk` });
      }
    }
    return entries;
  }

  async remove(files: readonly StoredFile[]): Promise<void> {
    const { store, folders } = this.#executor;
    if (files.length > 0)
      await trying("remove a scratch file", () => store.remove(files.map((file) => pathOf(file, folders))));
  }
}
