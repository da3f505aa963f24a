import { existsSync, lstatSync, readdirSync, realpathSync, rmSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { HowdahError } from "../../errors.ts";
import { glob, isGlob } from "../../storage/glob.ts";
import { compareUtf8 } from "../../types/utf8.ts";

/** Ends the name of a copy in progress, as in Hadoop. */
export const DRAFT_SUFFIX = "._COPYING_";

export class PathError extends HowdahError {
  constructor(
    readonly path: string,
    reason: string,
  ) {
    super(reason);
  }
}

/** What has this name, be it a link that leads nowhere. */
export function entryAt(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** A name that exists is itself, whatever characters it has. A final slash is dropped, so a link stays a link. */
export function expand(pattern: string): string[] {
  if (entryAt(pattern)) return [pattern.replace(/(?<=[^/])\/+$/, "")];
  return isGlob(pattern) ? glob(pattern) : [];
}

/** Hadoop keeps a checksum beside each local file that it writes, hides it, and refuses a file that does not match. */
export function removeChecksum(path: string): void {
  const checksum = join(dirname(path), `.${basename(path)}.crc`);
  // Unlike a forced removal, this also answers for a name that is too long to exist.
  if (existsSync(checksum)) rmSync(checksum);
}

/** In byte order, without Hadoop's checksums. */
export function childrenOf(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => !/^\..+\.crc$/s.test(name));
  return names.sort(compareUtf8).map((name) => join(folder, name));
}

/** Whether `path`, which need not exist, is `folder` or lies under it. */
export function isWithin(path: string, folder: string): boolean {
  const real = existsSync(path) ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
  return join(real, sep).startsWith(join(realpathSync(folder), sep));
}

/** Where a source goes: into `destination` if that is a folder, and otherwise to that very name. */
export function targetOf(source: string, destination: string, sourceCount: number): string {
  if (isFolder(destination)) return join(destination, basename(source).replace(/^\.\.$/, "."));
  if (sourceCount > 1 || destination.endsWith("/")) {
    throw new PathError(destination, entryAt(destination) ? "Is not a directory" : "No such file or directory");
  }
  if (!isFolder(dirname(destination))) throw new PathError(destination, "No such file or directory");
  return destination;
}
