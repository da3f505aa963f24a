import { trying } from "../errors.ts";
import { ignoreReaderLeaving, printAll } from "../storage/stdout.ts";
import type { Folders } from "../storage/work-folder.ts";
import type { SavedFile } from "../task/attempt-files.ts";
import { checkedPathOf, contentsOf } from "../task/attempt-files.ts";

/** Prints the parts in order. With no folder to hold them, records that were set aside go to standard error. */
export async function printOutput(files: readonly SavedFile[], folders: Folders, signal?: AbortSignal): Promise<void> {
  async function* chunksOf(part: boolean): AsyncIterable<Buffer> {
    for (const file of files) if (file.part === part) yield* contentsOf(file, folders);
  }
  await trying("print the output", async () => {
    for (const file of files) checkedPathOf(file, folders);
    await printAll(chunksOf(true), signal).catch(ignoreReaderLeaving);
    for await (const chunk of chunksOf(false)) process.stderr.write(chunk);
  });
}
