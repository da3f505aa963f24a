// Whatever Hadoop's client can reach: HDFS, and the file systems mounted over it.

import { join, posix } from "node:path";
import type { JobError } from "../../errors.ts";
import { trying } from "../../errors.ts";
import type { Configuration } from "../../job/configuration.ts";
import type { Access, FileEntry, FileSystem, Listed, Listing } from "../file-system.ts";
import { inputChanged } from "../file-system.ts";
import { disk, local } from "../local.ts";
import { findClient } from "./client.ts";
import { FileShell, inBatches, shellFailure } from "./file-shell.ts";
import { listOnCluster } from "./listing.ts";
import { arePathsSame, asOperand, literal } from "./paths.ts";
import { FAIL_FAST_SETTINGS, hadoopSettings, writeSiteFile } from "./settings.ts";

export class HadoopFileSystem implements FileSystem {
  /** `marker` is any local file: see `listOnCluster`. */
  constructor(
    readonly shell: FileShell,
    readonly marker: string,
  ) {}

  /** Through the user's client, with the Hadoop settings among `conf`. They are kept in the private folder `scratch`. */
  static open(conf: Configuration, scratch: string, signal: AbortSignal | undefined): HadoopFileSystem {
    const client = findClient();
    const settings = writeSiteFile(join(scratch, "settings.xml"), { ...FAIL_FAST_SETTINGS, ...hadoopSettings(conf) });
    return new HadoopFileSystem(new FileShell([client, "fs", "-conf", settings], { detached: true, signal }), settings);
  }

  list(patterns: readonly string[], recursive: boolean): Promise<Listing> {
    return listOnCluster(this.shell, patterns, recursive ? ["-R"] : [], this.marker);
  }

  async tree(path: string): Promise<Listed[] | undefined> {
    const pattern = literal(path);
    const contents = (await this.list([pattern], true)).get(pattern);
    if (!contents) return undefined;
    // Hadoop lists paths as they were given, but tidied, so it must also say how it spells the folder.
    const [top] = (await listOnCluster(this.shell, [pattern], ["-d"], this.marker)).get(pattern) ?? [];
    return top?.kind === "folder" ? [top, ...contents] : top && [top];
  }

  async exists(path: string): Promise<boolean> {
    const { ok, stderr } = await this.shell.unstoppable.attempt(["-test", "-e", literal(path)]);
    if (!ok && /^-?test: /m.test(stderr)) throw shellFailure(`look for ${path}`, stderr);
    return ok;
  }

  holds(_folder: string, contents: readonly Listed[], { path, size }: Pick<FileEntry, "path" | "size">) {
    const namesakes = contents.filter((held) => held.path.endsWith(path.slice(path.lastIndexOf("/") + 1)));
    if (namesakes.some((held) => arePathsSame(path, held.path) === "yes")) return "yes";
    return namesakes.some((held) => held.size === size && arePathsSame(path, held.path) === "maybe") ? "maybe" : "no";
  }

  /** The client has no ranged read, so the bytes before `start` are passed over. */
  async *read({ path }: Pick<FileEntry, "path">, start = 0): AsyncIterable<Buffer> {
    let position = 0;
    for await (const chunk of this.shell.read([path])) {
      if (position + chunk.length > start) yield chunk.subarray(Math.max(start - position, 0));
      position += chunk.length;
    }
  }

  async restrict(path: string, { folders, files, group }: Access): Promise<void> {
    const regrouped = group === undefined || (await this.shell.attempt(["-chgrp", "-R", group, literal(path)])).ok;
    // One mode must serve folders and files, as each call starts a JVM.
    const denied = ~(folders & (files | 0o111) & (regrouped ? 0o777 : 0o707));
    const letters = (bits: number): string => [..."rwx"].filter((_, i) => bits & (4 >> i)).join("");
    const changes = [`g-${letters(denied >> 3)}`, `o-${letters(denied)}`].filter((change) => change.length > 2);
    if (changes.length > 0) await this.shell.run(`protect ${path}`, ["-chmod", "-R", changes.join(), literal(path)]);
  }

  remove(paths: readonly string[]): Promise<void> {
    return this.shell.unstoppable.run(`remove ${paths[0]}`, ["-rm", "-r", "-f", "-skipTrash", ...paths.map(literal)]);
  }

  async rename(from: string, to: string): Promise<boolean> {
    // A move to a path that has become a folder would land inside it. A move into the parent fails instead.
    const name = posix.basename(to);
    const target = posix.basename(from) === name ? to.slice(0, -name.length) || "./" : to;
    const { ok, stderr } = await this.shell.unstoppable.attempt(["-mv", literal(from), asOperand(target)]);
    if (!ok && !stderr.includes("File exists")) throw shellFailure(`move ${from} to ${to}`, stderr);
    return ok;
  }

  /** Copies files into a local folder. `-get` would take a call for each, as names may clash, so one stream is cut by size. */
  async download(files: readonly FileEntry[], folder: string, onBytes?: () => void): Promise<FileEntry[]> {
    const prefix = trying(`write in ${folder}`, () => disk.makeTempFolder(join(folder, "copies")));
    const copies = files.map((file, i) => ({ ...file, copy: join(prefix, `${i}`) }));
    const save = ({ name, copy }: (typeof copies)[number], bytes: Uint8Array): void =>
      trying(`save a copy of ${name} in ${copy}`, () => local.write(copy, bytes));
    for (const copy of copies) save(copy, new Uint8Array());
    const filled = copies.filter(({ size }) => size > 0);
    for (const batch of inBatches(filled, ({ path }) => path)) {
      const changed = (): JobError => inputChanged(batch.length === 1 ? batch[0]!.name : "an input file");
      let current = 0;
      let saved = 0;
      for await (const chunk of this.shell.read(batch.map(({ path }) => path))) {
        for (let rest = chunk; rest.length > 0; ) {
          const copy = batch[current];
          if (!copy) throw changed();
          const piece = rest.subarray(0, copy.size - saved);
          save(copy, piece);
          rest = rest.subarray(piece.length);
          saved += piece.length;
          if (saved === copy.size) [current, saved] = [current + 1, 0];
        }
        onBytes?.();
      }
      if (current < batch.length) throw changed();
    }
    return copies.map(({ name, copy }) => local.entry(copy, name));
  }
}
