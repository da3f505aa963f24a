// This machine's disks. The engine reaches them through this file alone, so a test can make any operation fail.
// Calls block the thread, which has nothing else to do, and so skip a trip through Node's thread pool.

import * as fs from "node:fs";
import { promisify } from "node:util";

const PRIVATE_FOLDER = 0o700;
const WHOLLY = { recursive: true, force: true, maxRetries: 3 };

export const OPEN_FLAGS: typeof fs.constants = fs.constants;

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
