import { compressionOf, type FileCompression } from "../compression/index.ts";

export type ArchiveKind =
  { readonly format: "zip" } | { readonly format: "tar"; readonly compression?: FileCompression | undefined };

/** Anything that an archive lists. The next one may be asked for without reading this one. */
export interface Member {
  /** As the archive has it. It is only ever a label, never a path. */
  readonly name: string;
  /** False for a folder, a link or a device. */
  readonly isFile: boolean;
  /** `contents` gives this many bytes, or throws. */
  readonly size: number;
  contents(): AsyncIterable<Buffer>;
}

const SHORT_SUFFIXES: Readonly<Record<string, string>> = { tgz: "gz", tbz: "bz2", tbz2: "bz2", txz: "xz", tzst: "zst" };

/** By the suffix, in any letter case. */
export function archiveKindOf(fileName: string): ArchiveKind | undefined {
  const name = fileName.toLowerCase().replace(/\.(t\w+)$/, (suffix, short: string) => {
    return Object.hasOwn(SHORT_SUFFIXES, short) ? `.tar.${SHORT_SUFFIXES[short]}` : suffix;
  });
  if (name.endsWith(".zip")) return { format: "zip" };
  const compression = compressionOf(name);
  return name.endsWith(`.tar${compression?.suffix ?? ""}`) ? { format: "tar", compression } : undefined;
}
