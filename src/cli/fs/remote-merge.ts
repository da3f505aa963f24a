// -getmerge with a source on the cluster. Hadoop's own would write straight over the target, and repeat a header.
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { FileEntry } from "../../formats/input-file.ts";
import { localPath } from "../../runners/local/inputs.ts";
import { localUrl } from "../../runners/yarn/file-shell.ts";
import { filesOf, type Listing } from "../../runners/yarn/listing.ts";
import { literal } from "../../runners/yarn/paths.ts";
import { asOperand, type Client } from "./client.ts";
import type { Call } from "./command.ts";
import { partsHaveHeader, recordOfPart } from "./headers.ts";
import { isPartOf, merged, mergeTarget } from "./merge.ts";
import { PathError } from "./paths.ts";
import { publish, save, withPrivateFolder } from "./publish.ts";

export async function mergeRemotely(client: Client, sources: readonly string[], call: Call): Promise<boolean> {
  const destination = localPath(call.operands.at(-1)!);
  async function build(draft: string, folder: string): Promise<void> {
    const listing = await client.list(sources);
    const withHeader = await recordsWithHeader(client, listing, folder);
    if (withHeader.length === 0) {
      const whole = join(folder, "merged");
      if (!(await client.run([...sources, localUrl(whole)]))) throw new PathError(destination, "Was not written");
      return renameSync(whole, draft);
    }
    const parts = sources.flatMap((source) => filesOf(source, listing, "skip"));
    const copies = await fetch(client, parts, join(folder, "part"));
    const files = copies.map((copy) => ({ ...copy, hasHeader: isPartOf(withHeader, copy.name) }));
    await save(merged(files, call), draft, 0o666, call);
  }
  await call.attempt(destination, () => {
    const target = mergeTarget(destination);
    return publish(target, call, (draft) => withPrivateFolder(target, (folder) => build(draft, folder)));
  });
  return !call.failed;
}

/** The records of those runs whose parts are in the listing and have a header. */
async function recordsWithHeader(client: Client, listing: Listing, folder: string): Promise<string[]> {
  const listed = [...listing.values()].flatMap((entries) => entries ?? []);
  const paths = [...new Set(listed.flatMap(({ path }) => recordOfPart(path) ?? []))];
  const globOf = (path: string): string => asOperand(literal(path));
  const found = await client.list(paths.map(globOf));
  const records = paths.flatMap((path) => found.get(globOf(path))?.map(({ size }) => ({ name: path, size })) ?? []);
  const copies = await fetch(client, records, join(folder, "record"));
  return copies.filter(({ name, path }) => partsHaveHeader(readFileSync(path, "utf8"), name)).map(({ name }) => name);
}

function fetch(
  client: Client,
  files: readonly Pick<FileEntry, "name" | "size">[],
  prefix: string,
): Promise<FileEntry[]> {
  return client.shell.fetch(
    files.map(({ name, size }, i) => ({ name, from: asOperand(name), to: `${prefix}-${i}`, size })),
  );
}
