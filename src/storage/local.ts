// This machine's disks. The engine reaches them through this file alone, so a test can make any operation fail.
// Calls block the thread, which has nothing else to do, and so skip a trip through Node's thread pool.

import * as fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { promisify } from "node:util";
import { quietly, succeeds } from "../errors.ts";
import { compareUtf8 } from "../types/utf8.ts";
import type { Access, FileEntry, Listed, Listing, ScratchFileSystem } from "./file-system.ts";
import { listed, listLocally, localPath } from "./local-listing.ts";
import { readLocally } from "./local-reading.ts";

const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;
const WHOLLY = { recursive: true, force: true, maxRetries: 3 };
/** Windows and some network file systems cannot sync a folder, and need no such thing. */
const CANNOT_SYNC = ["EINVAL", "ENOTSUP", "EISDIR", "EPERM", "EACCES"];

export type Stats = fs.Stats;

/** One system call to a method. What takes several is in `LocalFileSystem`. */
export class Disk {
  open(path: string, flags: string | number, mode?: number): number {
    return fs.openSync(path, flags, mode);
  }

  close(file: number): void {
    fs.closeSync(file);
  }

  /** With no `position`, from where the last read ended. */
  read(file: number, into: Uint8Array, position?: number): number {
    return fs.readSync(file, into, 0, into.length, position ?? null);
  }

  /** Returns how many of the bytes it took. */
  write(file: number, bytes: Uint8Array, position?: number): number {
    return fs.writeSync(file, bytes, 0, bytes.length, position);
  }

  readFile(path: string | URL): Buffer {
    return fs.readFileSync(path);
  }

  truncate(path: string, size: number): void {
    fs.truncateSync(path, size);
  }

  /** Starts in Node's thread pool at once, even if this thread's event loop gets no turn. */
  sync(file: number, only?: "data"): Promise<void> {
    return promisify(only ? fs.fdatasync : fs.fsync)(file);
  }

  stat(file: string | number): Stats {
    return typeof file === "number" ? fs.fstatSync(file) : fs.statSync(file);
  }

  /** Unlike `existsSync`, these two do not take an error for a no. */
  find(path: string): Stats | undefined {
    return fs.statSync(path, { throwIfNoEntry: false });
  }

  findLink(path: string): Stats | undefined {
    return fs.lstatSync(path, { throwIfNoEntry: false });
  }

  access(path: string, to: "write" | "run"): void {
    fs.accessSync(path, to === "write" ? fs.constants.W_OK : fs.constants.X_OK);
  }

  realPath(path: string): string {
    return fs.realpathSync(path);
  }

  readLink(path: string): string {
    return fs.readlinkSync(path);
  }

  names(folder: string | URL, recursive = false): string[] {
    return fs.readdirSync(folder, { recursive, encoding: "utf8" });
  }

  /** With its parents. Returns the outermost folder that it made. */
  makeFolder(path: string): string | undefined {
    return fs.mkdirSync(path, { recursive: true });
  }

  /** Fails if the name is taken. */
  makePrivateFolder(path: string): void {
    fs.mkdirSync(path, PRIVATE_FOLDER);
  }

  /** Private too. */
  makeTempFolder(prefix: string): string {
    return fs.mkdtempSync(prefix);
  }

  link(target: string, path: string): void {
    fs.symlinkSync(target, path);
  }

  move(from: string, to: string): void {
    fs.renameSync(from, to);
  }

  touch(path: string): void {
    fs.utimesSync(path, new Date(), new Date());
  }

  setMode(path: string, mode: number): void {
    fs.chmodSync(path, mode);
  }

  setGroup(path: string, group: number): void {
    fs.chownSync(path, -1, group);
  }

  remove(path: string): void {
    fs.rmSync(path, WHOLLY);
  }

  removeEmptyFolder(path: string): void {
    fs.rmdirSync(path);
  }
}

export const disk: Disk = new Disk();

/** For a name that the user gave, which may not even be a path. */
export function isThere(path: string): boolean {
  return quietly(() => disk.find(path)) !== undefined;
}

/** A file is opened for each access, which is cheap beside a block's worth of work, so few are ever open. */
export class LocalFileSystem implements ScratchFileSystem {
  async list(patterns: readonly string[], recursive: boolean): Promise<Listing> {
    return new Map(patterns.map((pattern) => [pattern, listLocally(localPath(pattern), recursive)]));
  }

  async tree(path: string): Promise<Listed[] | undefined> {
    return disk.findLink(path) && [...treeOf(path)];
  }

  async exists(path: string): Promise<boolean> {
    return disk.findLink(path) !== undefined;
  }

  holds(folder: string, _contents: unknown, { path }: Pick<FileEntry, "path">): "yes" | "no" {
    return (disk.realPath(path) + sep).startsWith(disk.realPath(folder) + sep) ? "yes" : "no";
  }

  read(file: FileEntry, start = 0, as: "bytes" | "lines" = "bytes"): AsyncIterable<Buffer> {
    return readLocally(file, start, as);
  }

  async restrict(path: string, { folders, files, group }: Access): Promise<void> {
    for (const { path: each, kind, mode, group: own } of treeOf(path)) {
      const regrouped = group === undefined || own === group || succeeds(() => disk.setGroup(each, Number(group)));
      // What the old group was allowed must not go to another.
      const allowed = (kind === "folder" ? folders : files) & (regrouped ? 0o777 : 0o707);
      if (mode & ~allowed & 0o777) disk.setMode(each, mode & (allowed | 0o7000));
    }
  }

  async remove(paths: readonly string[]): Promise<void> {
    for (const path of paths) disk.remove(path);
  }

  async rename(from: string, to: string): Promise<boolean> {
    try {
      disk.move(from, to);
    } catch (error) {
      if (["ENOTEMPTY", "EEXIST", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code!)) return false;
      throw error;
    }
    await this.syncFolder(dirname(to)).catch((error: unknown) => {
      disk.move(to, from);
      throw error;
    });
    return true;
  }

  write(path: string, bytes: Uint8Array | string, position?: number): void {
    const { O_WRONLY, O_CREAT, O_APPEND } = fs.constants;
    this.#write(path, bytes, O_WRONLY | O_CREAT | (position === undefined ? O_APPEND : 0), position);
  }

  /** For a file that may hold secrets. It fails if the name is taken. */
  writePrivately(path: string, bytes: Uint8Array | string): void {
    this.#write(path, bytes, "wx", undefined, PRIVATE_FILE);
  }

  #write(path: string, data: Uint8Array | string, flags: string | number, position?: number, mode?: number): void {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    const file = disk.open(path, flags, mode);
    try {
      for (let done = 0; done < bytes.length; ) {
        done += disk.write(file, bytes.subarray(done), position === undefined ? undefined : position + done);
      }
    } finally {
      disk.close(file);
    }
  }

  readAt(path: string, into: Uint8Array, position: number): number {
    const file = disk.open(path, "r");
    try {
      return disk.read(file, into, position);
    } finally {
      disk.close(file);
    }
  }

  entry(path: string, name = path): FileEntry {
    return listed(name, path, disk.stat(path));
  }

  delete(path: string): void {
    disk.remove(path);
  }

  async syncFile(path: string, flags = "r+"): Promise<void> {
    const file = disk.open(path, flags);
    await disk.sync(file).finally(() => disk.close(file));
  }

  async syncFolder(path: string): Promise<void> {
    await this.syncFile(path, "r").catch((error: NodeJS.ErrnoException) => {
      if (!CANNOT_SYNC.includes(error.code!)) throw error;
    });
  }
}

export const local: LocalFileSystem = new LocalFileSystem();

function* treeOf(path: string): Iterable<Listed> {
  const stats = disk.findLink(path);
  if (stats) yield listed(path, path, stats);
  if (stats?.isDirectory()) for (const name of disk.names(path).sort(compareUtf8)) yield* treeOf(join(path, name));
}
