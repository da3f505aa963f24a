// The main thread's one way to print results.
import { JobError, systemReason } from "../errors.ts";

/** Standard output takes no more. */
export class OutputClosed extends JobError {
  /** The reader has left, as `head` does. That is no failure. */
  readonly byReader: boolean;

  constructor(error: NodeJS.ErrnoException) {
    super({ reason: `cannot print the output: ${systemReason(error)}` });
    this.byReader = error.code === "EPIPE";
  }
}

export function ignoreReaderLeaving(error: unknown): void {
  if (!(error instanceof OutputClosed && error.byReader)) throw error;
}

type Piece = Uint8Array | string;

/** Prints at the reader's pace. Nothing waits in here, so all that came before a failure has been printed. */
export async function printAll(pieces: AsyncIterable<Piece> | Iterable<Piece>, signal?: AbortSignal): Promise<void> {
  const { stdout } = process;
  // The command replaces `stdout.write` to keep a job's prints out of the data. This is the real one.
  const write: typeof stdout.write = Object.getPrototypeOf(stdout).write.bind(stdout);
  let fail: (reason: unknown) => void = () => {};
  const onError = (error: Error): void => fail(new OutputClosed(error));
  const onAbort = (): void => fail(signal!.reason);
  const written = (piece: Piece): Promise<void> =>
    new Promise((resolve, reject) => {
      fail = reject;
      signal?.throwIfAborted();
      write(piece, (error) => (error ? onError(error) : resolve()));
    });
  stdout.on("error", onError);
  signal?.addEventListener("abort", onAbort);
  try {
    for await (const piece of pieces) await written(piece);
  } finally {
    signal?.removeEventListener("abort", onAbort);
    // A failed write is reported to its callback first, and to the stream a moment later.
    await new Promise(setImmediate);
    stdout.off("error", onError);
  }
}
