// An attempt writes its output under names of its own. The runner gives the files their real names at the commit,
// so an attempt that fails has touched nothing that matters.

import { crc32 } from "node:zlib";
import { JobError, trying } from "../errors.ts";
import { compressing, outputCompression } from "../formats/compression/index.ts";
import type { PartFile, RecordWriter } from "../job/output-format.ts";
import type { ScratchFileSystem } from "../storage/file-system.ts";
import { disk } from "../storage/local.ts";
import type { Folders } from "../storage/work-folder.ts";
import { WriteBehind } from "../storage/write-behind.ts";
import type { OutputFile, OutputFolder } from "../task/outputs.ts";
import type { StepPlan } from "../task/plan.ts";

export interface SavedFile {
  /** In the output folder. Files of one name, from several tasks, are joined in the order of the tasks. */
  readonly name: string;
  /** Or else a named output, or the list of bad records. */
  readonly part: boolean;
  readonly folder: keyof Folders;
  /** Its name in that folder. */
  readonly stored: string;
  readonly size: number;
  /** CRC-32. */
  readonly checksum: number;
}

export function pathOf({ folder, stored }: Pick<SavedFile, "folder" | "stored">, folders: Folders): string {
  // Not `join`, which would spoil the URL of a folder on a cluster.
  return `${folders[folder]}/${stored}`;
}

/** The path of a file that is about to be used, which must still be as long as it was written. */
export function checkedPathOf(file: SavedFile, folders: Folders): string {
  const path = pathOf(file, folders);
  if (disk.stat(path).size !== file.size) throw new JobError({ reason: `something else has changed ${path}` });
  return path;
}

const DISCARD: PartFile = { bufferBytes: 0, write() {} };

export const NO_OUTPUT: OutputFolder = { open: () => ({ write() {}, close() {} }), openRaw: () => DISCARD };

/** For output that is printed. It refuses a named output when that is opened, which may be hours before the end. */
export function partsOnly(folder: OutputFolder): OutputFolder {
  return {
    open(file) {
      if (file.base === "part" || file.format.fileless) return folder.open(file);
      const reason = `the job writes the named output ${file.name}, so it needs an output folder`;
      throw new JobError({ reason, retryable: false });
    },
    openRaw: (name) => folder.openRaw(name),
  };
}

export class AttemptFiles implements OutputFolder {
  readonly #files: SavedFile[] = [];
  #behind: WriteBehind | undefined;

  /** `durable` says that the part will be committed as it is, so the disk may as well start on it. */
  constructor(
    readonly store: ScratchFileSystem,
    readonly plan: StepPlan,
    readonly folders: Folders,
    readonly id: string,
    readonly options: { readonly durable: boolean; readonly omitHeader: boolean },
  ) {}

  open({ base, name, format, types, bufferBytes }: OutputFile): RecordWriter<unknown, unknown> {
    const { conf } = this.plan;
    if (format.fileless) return format.open({ ...DISCARD, bufferBytes }, types, conf);
    const compression = format.compressesItself ? undefined : outputCompression(conf);
    const file = this.#create(name + (compression?.suffix ?? ""), base === "part", bufferBytes);
    if (!compression) return format.open(file, types, conf);
    const compressed = compressing(compression, file);
    const writer = format.open({ ...compressed, omitHeader: file.omitHeader }, types, conf);
    return {
      write: writer.write.bind(writer),
      ...(writer.writeBytes && { writeBytes: writer.writeBytes.bind(writer) }),
      close() {
        writer.close();
        compressed.close();
      },
    };
  }

  openRaw(name: string): PartFile {
    return this.#create(name, false, 0);
  }

  /** The file is opened for each write, so a task has one open however many it writes. */
  #create(name: string, part: boolean, bufferBytes: number): PartFile {
    const folder = part && !this.plan.last ? ("scratch" as const) : ("results" as const);
    const file = { name, part, folder, stored: `${this.id}-${this.#files.length}.out`, size: 0, checksum: 0 };
    const path = pathOf(file, this.folders);
    const action = folder === "results" ? "write the output" : `write ${path} (--tmp-dir moves it)`;
    trying(action, () => this.store.write(path, ""));
    this.#files.push(file);
    const behind = this.options.durable && part && this.plan.last ? new WriteBehind(path) : undefined;
    this.#behind ??= behind;
    return {
      bufferBytes,
      omitHeader: this.options.omitHeader,
      write: (bytes) => {
        if (bytes.length === 0) return;
        trying(action, () => {
          this.store.write(path, bytes);
          behind?.grew(bytes.length);
        });
        file.size += bytes.length;
        file.checksum = crc32(bytes, file.checksum);
      },
    };
  }

  async close(): Promise<void> {
    await trying("write the output", () => this.#behind?.close());
  }

  saved(): readonly SavedFile[] {
    return this.#files;
  }
}
