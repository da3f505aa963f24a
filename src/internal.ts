// What the project's own tests reach in the built package, beside its public API. Users cannot import it.
export { OutputCommitter } from "./storage/committer.ts";
export { InputLister } from "./storage/lister.ts";
export { Disk, local } from "./storage/local.ts";
export { MemoryFileSystem } from "./storage/memory.ts";
