// -put -f and -get -f through Hadoop's client, which gives a file that replaces another the default mode.
// So the modes are noted first, the copy is made private if any of them is, and they are put back afterwards.
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { type FileShell, inBatches, shellFailure } from "../../storage/hadoop/file-shell.ts";
import { asOperand, literal } from "../../storage/hadoop/paths.ts";
import type { Client } from "./client.ts";
import { forAnyGroup } from "./publish.ts";

/** Type, permissions, the mark of an ACL, replication, owner and group, size, date, time, path. */
const LINE = /^([d-])(\S{9})(\+?)\s+\S+\s+(.*?)\s+\d+ \d{4}-\d\d-\d\d \d\d:\d\d (.*)$/gm;

const READ_BY_ALL = 0o044;

interface Entry {
  readonly path: string;
  readonly folder: boolean;
  readonly mode: number;
  readonly ownerAndGroup: string;
}

/** `operands` are as the client takes them: URLs on the local side, and globs on the other. */
export async function copyKeepingModes(client: Client, name: string, operands: readonly string[]): Promise<boolean> {
  const targets = await targetsOf(client.store.shell, name, operands);
  const before = (await entriesOf(client.store.shell, "-R", targets)).filter(({ folder }) => !folder);
  const restricted = before.some(({ mode }) => (mode & READ_BY_ALL) !== READ_BY_ALL);
  const copied = await client.run(operands, restricted ? { "fs.permissions.umask-mode": "077" } : undefined);
  if (before.length > 0)
    await restoreModes(client.store.shell, before, await entriesOf(client.store.shell, "-R", targets));
  return copied;
}

/** Globs for the files and folders that the copy writes. */
async function targetsOf(shell: FileShell, name: string, operands: readonly string[]): Promise<string[]> {
  const [sources, given] = operands.length > 1 ? [operands.slice(0, -1), operands.at(-1)!] : [operands, undefined];
  const local = (): string => `file://${literal(given === undefined ? process.cwd() : fileURLToPath(given))}`;
  const destination = name === "get" ? local() : (given ?? ".");
  const [found] = await entriesOf(shell, "-d", [destination]);
  if (!found?.folder) return found ? [destination] : [];
  const paths =
    name === "get"
      ? (await entriesOf(shell, "-d", sources)).map(({ path }) => path)
      : sources.filter((source) => source !== "-").map((source) => fileURLToPath(source));
  return paths.map((path) => `${destination.replace(/(?<!\/)$/, "/")}${literal(posix.basename(path))}`);
}

/** A glob that matches nothing adds nothing. */
async function entriesOf(shell: FileShell, flag: "-d" | "-R", globs: readonly string[]): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const batch of inBatches(globs, (glob) => glob)) {
    const { ok, stdout, stderr } = await shell.attempt(["-ls", flag, ...batch]);
    const others = stderr.replace(/^ls: .*: No such file or directory$/gm, "");
    if (!ok && (others === stderr || /^-?ls: /m.test(others))) throw shellFailure("see what would be replaced", others);
    for (const [, type, permissions, acl, owners, path] of stdout.matchAll(LINE)) {
      const mode = Number.parseInt(permissions!.replace(/[-T]/g, "0").replace(/[^0]/g, "1"), 2);
      const ownerAndGroup = owners!.replace(/\s+/g, " ");
      // Under an ACL the group's bits are only a limit on it, and the ACL goes with the old file.
      entries.push({ path: path!, folder: type === "d", mode: acl ? mode & 0o700 : mode, ownerAndGroup });
    }
  }
  return entries;
}

async function restoreModes(shell: FileShell, before: readonly Entry[], after: readonly Entry[]): Promise<void> {
  const now = new Map(after.map((entry) => [entry.path, entry]));
  const changes = before.flatMap((old) => {
    const entry = now.get(old.path);
    const mode = entry?.ownerAndGroup === old.ownerAndGroup ? old.mode : forAnyGroup(old.mode);
    return entry && entry.mode !== mode ? { glob: asOperand(literal(old.path)), mode } : [];
  });
  for (const mode of new Set(changes.map((change) => change.mode))) {
    const globs = changes.filter((change) => change.mode === mode).map(({ glob }) => glob);
    for (const batch of inBatches(globs, (glob) => glob)) {
      await shell.run("give the replaced files their modes", ["-chmod", mode.toString(8).padStart(3, "0"), ...batch]);
    }
  }
}
