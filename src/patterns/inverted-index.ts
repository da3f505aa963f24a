// A posting crosses the shuffle as one integer: the line's offset times the number of files, plus the file's index.
import { type ByteRange, type Context, defineJob, read, t, write } from "howdah";
import { escaped } from "./shared/escapes.ts";
import { fileIndexes, fileLabels } from "./shared/files.ts";

/** A word's line is made in pieces of about this size, however long it is. */
const PIECE_BYTES = 32 * 1024;

const SEPARATOR = ", ";
/** Of a safe integer, with room to write a word past them. */
const MAX_DIGITS = 20;

class PostingMapper {
  #indexes = new Map<string, number>();

  setup({ inputFiles }: Context<string, number>): void {
    this.#indexes = fileIndexes(inputFiles);
  }

  map(offset: number, { bytes, start, end }: ByteRange, ctx: Context<string, number>): void {
    ctx.emitWords(bytes, start, end, offset * ctx.inputFiles.length + this.#indexes.get(ctx.file)!);
  }
}

/** The four digits of each number below 10,000, as a big-endian word. */
const DIGITS = Uint32Array.from(
  { length: 10_000 },
  (_, n) => 0x30303030 + Number.parseInt(`${n}`.replace(/./g, "0$&"), 16),
);

/** Writes the digits of a whole number at `at`, where there is room for four bytes more, and returns where they end. */
function writeDigits(value: number, view: DataView, at: number): number {
  if (value >= 10_000) {
    const upper = Math.floor(value / 10_000);
    const end = writeDigits(upper, view, at);
    view.setUint32(end, DIGITS[value - upper * 10_000]!);
    return end + 4;
  }
  const zeros = Number(value < 10) + Number(value < 100) + Number(value < 1000);
  view.setUint32(at, DIGITS[value]! << (8 * zeros));
  return at + 4 - zeros;
}

class PostingReducer {
  /** What comes before an offset, for each file: its length, and its bytes as whole words. */
  #prefixes: { length: number; words: Int32Array }[] = [];
  #piece = new DataView(new ArrayBuffer(0));
  #length = 0;

  setup({ inputFiles }: Context<string, Iterable<Uint8Array>>): void {
    this.#prefixes = fileLabels(inputFiles).map((label) => {
      const bytes = Buffer.from(`${SEPARATOR}${escaped(label)}@`);
      const padded = Buffer.concat([bytes, Buffer.alloc(3)]);
      return {
        length: bytes.length,
        words: Int32Array.from({ length: padded.length >> 2 }, (_, i) => padded.readInt32LE(4 * i)),
      };
    });
    const longest = this.#prefixes.reduce((most, { length }) => Math.max(most, length), 0);
    this.#piece = new DataView(new ArrayBuffer(PIECE_BYTES + longest + MAX_DIGITS));
  }

  reduce(word: string, postings: Iterable<number>, ctx: Context<string, Iterable<Uint8Array>>): void {
    ctx.emit(word, this.#pieces(postings[Symbol.iterator]()));
  }

  *#pieces(postings: Iterator<number>): Iterable<Uint8Array> {
    const { buffer } = this.#piece;
    let last = this.#fill(postings, -1);
    yield new Uint8Array(buffer, SEPARATOR.length, this.#length - SEPARATOR.length);
    while (this.#length >= PIECE_BYTES) {
      last = this.#fill(postings, last);
      yield new Uint8Array(buffer, 0, this.#length);
    }
  }

  /** Makes the next piece, and returns its last posting. Postings come in input order, so repeats are neighbours. */
  #fill(postings: Iterator<number>, previous: number): number {
    const piece = this.#piece;
    const files = this.#prefixes.length;
    let last = previous;
    let at = 0;
    while (at < PIECE_BYTES) {
      const { done, value: posting } = postings.next();
      if (done) break;
      if (posting === last) continue;
      last = posting;
      const offset = Math.floor(posting / files);
      const { length, words } = this.#prefixes[posting - offset * files]!;
      for (let i = 0; i < words.length; i++) piece.setInt32(at + 4 * i, words[i]!, true);
      at = writeDigits(offset, piece, at + length);
    }
    this.#length = at;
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
