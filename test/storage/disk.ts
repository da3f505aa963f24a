// Stands between this thread's engine and the disk, so that a test can watch operations or make them fail.
import { constants } from "node:os";
import { getSystemErrorMap } from "node:util";
import { Disk } from "../../dist/internal.js";

let watcher = null;
/** The paths of watched files that are open, by descriptor. */
const opened = new Map();

export function systemError(code) {
  const errno = -constants.errno[code];
  const reason = getSystemErrorMap().get(errno)[1];
  return Object.assign(new Error(`${code}: ${reason}`), { code, errno, syscall: "injected", reason });
}

/**
 * Runs `work`, and calls `hook(method of Disk, path, second argument)` before each operation inside `folder`.
 * If the hook returns an error, the operation fails with it. A write then keeps the error's `share` of its bytes.
 */
export async function watching(folder, hook, work) {
  watcher = { folder, hook };
  try {
    return await work();
  } finally {
    watcher = null;
  }
}

// Every method is wrapped, so that one which the engine takes up later cannot escape.
for (const operation of Object.getOwnPropertyNames(Disk.prototype).filter((name) => name !== "constructor")) {
  const real = Disk.prototype[operation];
  Disk.prototype[operation] = (...args) => {
    const [subject, second, third] = args;
    const path = opened.get(subject) ?? `${subject}`;
    const watched = watcher !== null && path.startsWith(watcher.folder);
    const fault = watched ? watcher.hook(operation, path, second) : undefined;
    // A real sync shows nothing without a power cut, and would take most of the time.
    if (watched && operation === "sync") return fault ? Promise.reject(fault) : Promise.resolve();
    if (fault?.share && operation === "write") real(subject, second.subarray(0, fault.share * second.length), third);
    if (fault && operation !== "close") throw fault;
    const result = real(...args);
    if (operation === "open" && watched) opened.set(result, path);
    if (operation === "close") opened.delete(subject);
    if (fault) throw fault;
    return result;
  };
}
