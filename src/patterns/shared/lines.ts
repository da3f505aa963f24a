import { type ByteRange, read, write } from "howdah";

/** Lines as GNU `sort` sees them: only LF ends one, and CR and a byte order mark are data. */
export const exactLines = read.lineBytes({ delimiter: "\n", keepBom: true });

/** Writes such lines back as they came. */
export const exactOutput = write.text({ rawLineBreaks: true });

/** Lines whose text is read. A byte order mark is no part of it; a CR stays with its line. */
export const fieldLines = read.lineBytes({ delimiter: "\n" });

export function bytesOf({ bytes, start, end }: ByteRange): Uint8Array {
  return bytes.subarray(start, end);
}

/** A line without the CR of a CRLF. */
export function textOf({ bytes, start, end }: ByteRange, encoding: "latin1" | "utf8" = "latin1"): string {
  return bytes.toString(encoding, start, end > start && bytes[end - 1] === 0x0d ? end - 1 : end);
}
