// A posting crosses the shuffle as one integer: the line's offset times the number of files, plus the file's index.
import { type ByteRange, ByteWriter, type Context, defineJob, read, t, write } from "howdah";
import { escaped } from "./shared/escapes.ts";
import { fileIndexes, fileLabels } from "./shared/files.ts";
import { emitWords } from "./shared/words.ts";

/** A word's line is made in pieces of about this size, however long it is. */
const PIECE_BYTES = 32 * 1024;

const SEPARATOR = ", ";

class PostingMapper {
  #indexes = new Map<string, number>();

  setup({ inputFiles }: Context<string, number>): void {
    this.#indexes = fileIndexes(inputFiles);
  }

  map(offset: number, line: ByteRange, ctx: Context<string, number>): void {
    emitWords(line, offset * ctx.inputFiles.length + this.#indexes.get(ctx.file)!, ctx);
  }
}

function writeDigits(value: number, out: ByteWriter): void {
  if (value >= 2 ** 31) {
    out.utf8(`${value}`);
    return;
  }
  let count = 1;
  for (let limit = 10; value >= limit; limit *= 10) count++;
  const start = out.extend(count);
  const { bytes } = out;
  for (let at = start + count, rest = value | 0; at > start; rest = (rest / 10) | 0) bytes[--at] = 0x30 + (rest % 10);
}

class PostingReducer {
  readonly #piece = new ByteWriter();
  /** What comes before an offset, for each file. */
  #prefixes: { view: DataView; length: number }[] = [];

  setup({ inputFiles }: Context<string, Iterable<Uint8Array>>): void {
    this.#prefixes = fileLabels(inputFiles).map((label) => {
      const { buffer, byteOffset, length } = Buffer.from(`${SEPARATOR}${escaped(label)}@`);
      return { view: new DataView(buffer, byteOffset, length), length };
    });
  }

  reduce(word: string, postings: Iterable<number>, ctx: Context<string, Iterable<Uint8Array>>): void {
    ctx.emit(word, this.#pieces(postings[Symbol.iterator]()));
  }

  *#pieces(postings: Iterator<number>): Iterable<Uint8Array> {
    const piece = this.#piece;
    let last = this.#fill(postings, -1);
    yield piece.bytes.subarray(SEPARATOR.length, piece.length);
    while (piece.length >= PIECE_BYTES) {
      last = this.#fill(postings, last);
      yield piece.contents();
    }
  }

  /** Makes the next piece, and returns its last posting. Postings come in input order, so repeats are neighbours. */
  #fill(postings: Iterator<number>, previous: number): number {
    const piece = this.#piece;
    const files = this.#prefixes.length;
    let last = previous;
    for (piece.length = 0; piece.length < PIECE_BYTES; ) {
      const { done, value: posting } = postings.next();
      if (done) break;
      if (posting === last) continue;
      last = posting;
      const offset = Math.floor(posting / files);
      const { view, length } = this.#prefixes[posting - offset * files]!;
      piece.range(view, 0, length);
      writeDigits(offset, piece);
    }
    return last;
  }
}

export default defineJob({
  description: `List the lines that each word occurs in, as FILE@OFFSET

  howdah run inverted-index books/ index`,
  input: read.lineBytes(),
  key: t.text,
  value: t.vlong,
  map: PostingMapper,
  reduce: PostingReducer,
  parallelReduce: true,
  needsReduce: true,
  outputValue: t.iterable(t.rawText, { separator: "" }),
  // Labels are escaped, so searching the postings for line breaks would only take time.
  output: write.text({ rawLineBreaks: true }),
});
