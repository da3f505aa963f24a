import { trying } from "../errors.ts";
import { local } from "../storage/local.ts";
import { ignoreReaderLeaving, printAll } from "../storage/stdout.ts";
import type { Folders } from "../storage/work-folder.ts";
import { checkedPathOf, type SavedFile } from "../task/attempt-files.ts";

/** Prints the parts in order. With no folder to hold them, records that were set aside go to standard error. */
export async function printOutput(files: readonly SavedFile[], folders: Folders, signal?: AbortSignal): Promise<void> {
  const paths = (part: boolean) =>
    files.filter((file) => file.part === part).map((file) => checkedPathOf(file, folders));
  await trying("print the output", async () => {
    await printAll(chunksOf(paths(true)), signal).catch(ignoreReaderLeaving);
    for await (const chunk of chunksOf(paths(false))) process.stderr.write(chunk);
  });
}

async function* chunksOf(paths: readonly string[]): AsyncIterable<Buffer> {
  for (const path of paths) yield* local.read(local.entry(path));
}
