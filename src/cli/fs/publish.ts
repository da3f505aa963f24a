// Whatever is copied is built under a hidden name beside its place, and renamed into it: so it is whole or absent.
import {
  chmodSync,
  chownSync,
  createWriteStream,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { isSystemError } from "../../errors.ts";
import type { Call } from "./command.ts";
import { DRAFT_SUFFIX, entryAt, PathError, removeChecksum } from "./paths.ts";

export type Contents = AsyncIterable<Uint8Array | string>;

export function save(contents: Contents, path: string, mode: number, { signal }: Call): Promise<void> {
  // Opened at once, so that the file cannot appear after an interrupt has cleaned up.
  return pipeline(contents, createWriteStream("", { fd: openSync(path, "wx", mode) }), { signal });
}

/** Runs `work` with a hidden path beside `target`, and then removes whatever is there. */
async function withDraft(target: string, work: (draft: string) => Promise<void>): Promise<void> {
  const draft = join(dirname(target), `.${Math.random().toString(36).slice(2)}${DRAFT_SUFFIX}`);
  try {
    await work(draft);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

export function withPrivateFolder(target: string, work: (folder: string) => Promise<void>): Promise<void> {
  return withDraft(target, (folder) => {
    mkdirSync(folder, { mode: 0o700 });
    return work(folder);
  });
}

/** A file that replaces another is open to no one new, unless -p asks for the mode of its source. */
export function publish(target: string, call: Call, build: (draft: string) => Promise<void>): Promise<void> {
  function replaceable(): Stats | undefined {
    const existing = entryAt(target);
    if (existing && !call.flags.has("f")) throw new PathError(target, "File exists");
    if (existing && !existing.isFile()) throw new PathError(target, "Is not a regular file, so it is not replaced");
    return existing;
  }
  async function buildAndRename(draft: string): Promise<void> {
    await build(draft);
    const existing = replaceable();
    if (existing && !call.flags.has("p")) restrictTo(existing, draft);
    renameSync(draft, target);
    removeChecksum(target);
  }
  if (!replaceable()) return withDraft(target, buildAndRename);
  return withPrivateFolder(target, (folder) => buildAndRename(join(folder, "draft")));
}

function restrictTo(old: Stats, path: string): void {
  const draft = statSync(path);
  const uid = process.getuid?.() === 0 ? old.uid : draft.uid;
  let mode = draft.mode & old.mode & 0o777;
  try {
    if (draft.uid !== uid || draft.gid !== old.gid) chownSync(path, uid, old.gid);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    mode = forAnyGroup(mode);
  }
  if (mode !== (draft.mode & 0o777)) chmodSync(path, mode);
}

/** When a file's group changes, people move between "group" and "others", so each keeps only what both had. */
export function forAnyGroup(mode: number): number {
  const shared = (mode >> 3) & mode & 0o7;
  return (mode & 0o700) | (shared << 3) | shared;
}
