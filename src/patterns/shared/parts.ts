// A job that writes a table in several parts puts its header in the first alone.
import { type Configuration, type InputFile, read } from "howdah";
import { folded } from "./columns.ts";

interface Continuation {
  readonly separator: string;
  readonly columns: readonly string[];
}

/** By the names of the files. */
export type LaterParts = Readonly<Record<string, Continuation>>;

/** The options with which to read a file, if it continues another. */
export function continuing(parts: LaterParts, { name }: InputFile): Continuation | undefined {
  return Object.hasOwn(parts, name) ? parts[name] : undefined;
}

/** For each `part-` file, the first one of its folder that is not empty, if that is an earlier one. */
export function firstPartsOf(files: readonly InputFile[]): Map<InputFile, InputFile> {
  const firsts = new Map<string, InputFile>();
  const later = new Map<InputFile, InputFile>();
  for (const file of files) {
    const folder = /^(.*[/\\]|)part-(?:[mr]-)?\d{5}[^/\\]*$/s.exec(file.name)?.[1];
    if (folder === undefined || file.size === 0) continue;
    const first = firsts.get(folder);
    if (!first) firsts.set(folder, file);
    else if (first.name < file.name) later.set(file, first);
  }
  return later;
}

/** Finds the parts that have no header of their own, and gives them the columns of the first. */
export async function laterPartsOf(
  files: readonly InputFile[],
  conf: Configuration,
  given?: string,
): Promise<LaterParts> {
  const parts: Record<string, Continuation> = {};
  const known = new Map<InputFile, Continuation>();
  for (const [file, first] of firstPartsOf(files)) {
    if (!known.has(first)) {
      const { separator, names } = await read.csvRows({ separator: given, numericHeader: true }).layoutOf(first, conf);
      known.set(first, { separator, columns: names.filter((name) => name !== null) });
    }
    const { separator, columns } = known.get(first)!;
    const { firstRow } = await read.csvRows({ separator, header: false }).layoutOf(file, conf);
    const names = new Set(columns.map(folded));
    const hasHeader = 2 * firstRow.filter((cell) => names.has(folded(cell))).length > firstRow.length;
    if (columns.length > 0 && !hasHeader) parts[file.name] = { separator, columns };
  }
  return parts;
}
