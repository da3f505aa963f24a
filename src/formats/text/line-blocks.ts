// Turns the chunks of a split into blocks of whole lines.
//
// Hadoop's rule shares lines between splits: one that does not start the file skips its first line, whole or not,
// and each reads every line that follows an ending that starts inside it.
import type { InputFile, Split } from "../../job/input-format.ts";
import { recordTooLong } from "../record-limit.ts";
import type { LineEnding } from "./line-endings.ts";

export interface Block {
  readonly bytes: Buffer;
  /** Of the first byte, in the file. */
  readonly offset: number;
}

export interface LineRules {
  readonly ending: LineEnding;
  /** The most bytes in a line. */
  readonly limit: number;
  readonly keepBom: boolean;
}

/** The lines that one reader takes. */
export interface Share {
  readonly chunks: AsyncIterable<Buffer>;
  /** Where the chunks start in the file. */
  readonly start: number;
  readonly skipsFirst: boolean;
  /** No line of the share starts after this. */
  readonly lastOffset: number;
}

export function shareOf(file: InputFile, { start, end }: Split, { delimiter }: LineEnding): Share {
  return { chunks: file.text(start), start, skipsFirst: start > 0, lastOffset: end + (delimiter?.length ?? 1) - 1 };
}

/** Where the last line of a block that starts at or before `lastOffset` ends. */
export function endOfShare({ bytes, offset }: Block, lastOffset: number, ending: LineEnding): number {
  const last = Math.min(lastOffset - offset, bytes.length);
  return last + (ending.endOfFirstLine(bytes.subarray(last)) || bytes.length - last);
}

/** The last block may run past the share. The file's last line may have no ending. */
export async function* lineBlocks(share: Share, { ending, limit }: LineRules): AsyncIterable<Block> {
  const { lastOffset } = share;
  /** The line that the chunks so far have not ended. */
  let open: Buffer[] = [];
  let offset = share.start;
  let position = share.start;
  let skipping = share.skipsFirst;

  for await (const chunk of keepingEndingsWhole(share.chunks, ending)) {
    const chunkOffset = position;
    position += chunk.length;
    const firstEnd = ending.endOfFirstLine(chunk);
    if (firstEnd === 0) {
      if (skipping && position > lastOffset) return;
      if (skipping) continue;
      if (position - offset > limit) throw recordTooLong(limit, offset);
      open.push(chunk);
      continue;
    }
    // Only the line that straddles chunks is copied.
    const from = skipping || open.length > 0 ? firstEnd : 0;
    if (open.length > 0) yield { bytes: Buffer.concat([...open, chunk.subarray(0, from)]), offset };
    skipping = false;
    const to = ending.endOfLastLine(chunk);
    // A copy, so that whoever gets the block has the only hold on its chunk.
    open = to < chunk.length ? [Buffer.from(chunk.subarray(to))] : [];
    if (from < to && chunkOffset + from <= lastOffset) {
      yield { bytes: chunk.subarray(from, to), offset: chunkOffset + from };
    }
    offset = chunkOffset + to;
    if (offset > lastOffset) return;
  }
  if (open.length > 0) yield { bytes: Buffer.concat(open), offset };
}

/** Moves what may be half an ending, such as the CR of a CRLF, from the end of a chunk to the start of the next. */
async function* keepingEndingsWhole(chunks: AsyncIterable<Buffer>, ending: LineEnding): AsyncIterable<Buffer> {
  let held: Buffer | undefined;
  for await (const each of chunks) {
    const chunk = held ? Buffer.concat([held, each]) : each;
    const decided = chunk.length - ending.undecided(chunk);
    held = decided < chunk.length ? Buffer.from(chunk.subarray(decided)) : undefined;
    if (decided > 0) yield held ? chunk.subarray(0, decided) : chunk;
  }
  if (held) yield held;
}
