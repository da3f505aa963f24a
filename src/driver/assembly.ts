// Puts the output folder together from the files that attempts wrote, and brings it onto the disk.

import { dirname, join } from "node:path";
import { trying } from "../errors.ts";
import { SUCCESS_FILE } from "../storage/committer.ts";
import { interruptible, yieldToEventLoop } from "../storage/interruptible.ts";
import { disk, local } from "../storage/local.ts";
import type { WorkFolder } from "../storage/work-folder.ts";
import { WriteBehind } from "../storage/write-behind.ts";
import type { SavedFile } from "../task/attempt-files.ts";
import { checkedPathOf } from "../task/attempt-files.ts";
import type { RunRecord } from "./record.ts";
import { RECORD_FILE } from "./record.ts";

const SYNCS_AT_ONCE = 16;

export function assemble(
  work: WorkFolder,
  files: readonly SavedFile[],
  record: RunRecord,
  signal?: AbortSignal,
): Promise<void> {
  return trying("write the output", async () => {
    const folders = new Set([work.output]);
    const paths = new Set<string>();
    const place = (name: string): string => {
      const path = join(work.output, name);
      if (!folders.has(dirname(path))) disk.makeFolder(dirname(path));
      for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
      // Where letter case is ignored, two names can be one file. This fails before the first is lost.
      disk.close(disk.open(path, "wx"));
      paths.add(path);
      return path;
    };
    for (const file of files) {
      await yieldToEventLoop(signal);
      const [from, to] = [checkedPathOf(file, work.folders), join(work.output, file.name)];
      if (paths.has(to)) await append(from, to, signal);
      else disk.move(from, place(file.name));
    }
    local.write(place(RECORD_FILE), `${JSON.stringify(record)}\n`);
    place(SUCCESS_FILE);

    const syncs = [
      ...[...paths].map((path) => () => local.syncFile(path)),
      ...[...folders].map((path) => () => local.syncFolder(path)),
    ];
    for (let i = 0; i < syncs.length; i += SYNCS_AT_ONCE) {
      signal?.throwIfAborted();
      await Promise.all(syncs.slice(i, i + SYNCS_AT_ONCE).map((sync) => sync()));
    }
  });
}

async function append(from: string, to: string, signal: AbortSignal | undefined): Promise<void> {
  const behind = new WriteBehind(to);
  try {
    for await (const chunk of interruptible(local.read(local.entry(from)), signal)) {
      local.write(to, chunk);
      behind.grew(chunk.length);
    }
    local.delete(from);
  } finally {
    await behind.close();
  }
}
