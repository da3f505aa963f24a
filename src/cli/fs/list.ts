import { lstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { KiB } from "../../sizes.ts";
import { printAll } from "../../storage/stdout.ts";
import type { Call, FsCommand } from "./command.ts";
import { childrenOf, entryAt } from "./paths.ts";

interface Item {
  readonly path: string;
  readonly stats: Stats;
}

export const ls: FsCommand = {
  summary: "List files",
  flags: ["C", "d", "h", "q", "R", "t", "S", "r", "u"],
  operands: "[<path>...]",
  leastOperands: 0,
  run(call) {
    const listing = new Listing(call);
    return call.each(call.operands.length > 0 ? call.operands : ["."], (path) => {
      const item = itemAt(path);
      return item.stats.isDirectory() && !call.flags.has("d") ? listing.folder(path) : listing.items([item], false);
    });
  },
};

function itemAt(path: string): Item {
  try {
    return { path, stats: statSync(path) };
  } catch {
    // A link that leads nowhere is shown as itself.
    return { path, stats: lstatSync(path) };
  }
}

class Listing {
  readonly #call: Call;
  readonly #owners = namesIn("/etc/passwd");
  readonly #groups = namesIn("/etc/group");
  /** Of the owner, the group and the size. They only grow, as Hadoop's do. */
  readonly #widths = [0, 0, 10];

  constructor(call: Call) {
    this.#call = call;
  }

  async folder(path: string): Promise<void> {
    const { flags, signal } = this.#call;
    const items = childrenOf(path).map(itemAt);
    if (flags.has("t")) items.sort((a, b) => this.#time(b).getTime() - this.#time(a).getTime());
    else if (flags.has("S")) items.sort((a, b) => b.stats.size - a.stats.size);
    if (flags.has("r")) items.reverse();
    if (items.length > 0 && !flags.has("R") && !flags.has("C"))
      await printAll([`Found ${items.length} items\n`], signal);
    await this.items(items, flags.has("R"));
  }

  async items(items: readonly Item[], recursive: boolean): Promise<void> {
    for (const { stats } of items) {
      [...this.#names(stats), `${stats.size}`].forEach((text, i) => {
        this.#widths[i] = Math.max(this.#widths[i]!, text.length);
      });
    }
    const lines: string[] = [];
    const flush = () => printAll([lines.splice(0).join("")], this.#call.signal);
    for (const item of items) {
      lines.push(`${this.#line(item)}\n`);
      // A link to a folder is not followed, since it may lead back.
      if (!recursive || !entryAt(item.path)?.isDirectory()) continue;
      await flush();
      await this.#call.attempt(item.path, () => this.folder(item.path));
    }
    await flush();
  }

  #names({ uid, gid }: Stats): [owner: string, group: string] {
    return [this.#owners.get(uid) ?? `${uid}`, this.#groups.get(gid) ?? `${gid}`];
  }

  #time({ stats }: Item): Date {
    return this.#call.flags.has("u") ? stats.atime : stats.mtime;
  }

  #line(item: Item): string {
    const { flags } = this.#call;
    const { stats } = item;
    const path = flags.has("q") || process.stdout.isTTY ? item.path.replace(/\p{C}/gu, "?") : item.path;
    if (flags.has("C")) return path;
    const [owner, group] = this.#names(stats);
    return [
      permissions(stats),
      stats.isDirectory() ? "  -" : "  1",
      owner.padEnd(this.#widths[0]!),
      group.padEnd(this.#widths[1]!),
      (flags.has("h") ? humanSize(stats.size) : `${stats.size}`).padStart(this.#widths[2]!),
      localMinute(this.#time(item)),
      path,
    ].join(" ");
  }
}

/** Node has no call that turns an id into a name. Where this file does not tell, the number is shown. */
function namesIn(database: string): Map<number, string> {
  const lines = entryAt(database) ? readFileSync(database, "utf8").split("\n") : [];
  return new Map(lines.map((line) => line.split(":")).map(([name, , id]) => [Number(id), name!]));
}

function permissions(stats: Stats): string {
  const letters = Array.from("rwxrwxrwx", (letter, i) => (stats.mode & (0o400 >> i) ? letter : "-"));
  if (stats.mode & 0o1000) letters[8] = stats.mode & 1 ? "t" : "T";
  return `${stats.isDirectory() ? "d" : "-"}${letters.join("")}`;
}

/** Hadoop's form: `512`, `4 K` when exact, and otherwise `4.0 K`. */
function humanSize(bytes: number): string {
  if (bytes < KiB) return `${bytes}`;
  let power = 1;
  while (Number((bytes / KiB ** power).toFixed(1)) >= KiB) power++;
  const scaled = bytes / KiB ** power;
  return `${Number.isInteger(scaled) ? scaled : scaled.toFixed(1)} ${"KMGTPE"[power - 1]}`;
}

function localMinute(time: Date): string {
  const shifted = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 16).replace("T", " ");
}
