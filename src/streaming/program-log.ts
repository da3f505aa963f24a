// What a program writes to its standard error: counters, a status, and lines for people.
import { escapeControlChars } from "../errors.ts";
import type { Context } from "../job/context.ts";
import { KiB } from "../sizes.ts";

const TAIL_LINES = 20;
const TAIL_BYTES = 4 * KiB;

/** A longer line is passed on in pieces. */
const LONGEST_LINE = 64 * KiB;

export class ProgramLog {
  readonly #ctx: Pick<Context<unknown, unknown>, "counter">;
  readonly #prefix: string;
  // These have a character per byte, since a program may write in any encoding.
  #open = "";
  #tail = "";
  #status = "";

  constructor(ctx: Pick<Context<unknown, unknown>, "counter" | "conf">) {
    this.#ctx = ctx;
    this.#prefix = Buffer.from(ctx.conf.get("stream.stderr.reporter.prefix") ?? "reporter:").toString("latin1");
  }

  async read(chunks: AsyncIterable<Buffer>): Promise<void> {
    for await (const chunk of chunks) {
      const lines = (this.#open + chunk.toString("latin1")).split(/(?<=\n|\r(?=[^\n]))/);
      const last = lines.at(-1)!;
      this.#open = last.endsWith("\n") || last.length > LONGEST_LINE ? "" : lines.pop()!;
      this.#take(lines);
    }
    if (this.#open) this.#take([`${this.#open}\n`]);
    this.#open = "";
  }

  #take(lines: readonly string[]): void {
    const text = lines.filter((line) => !(line.startsWith(this.#prefix) && this.#obey(line))).join("");
    if (text) process.stderr.write(Buffer.from(text, "latin1"));
    this.#tail = (this.#tail + text).slice(-TAIL_BYTES);
  }

  /** Returns false for a line that is not in the protocol. */
  #obey(line: string): boolean {
    const report = decoded(line.slice(this.#prefix.length)).trim();
    const [, status] = /^status:(.*)$/s.exec(report) ?? [];
    const [, group, name, amount] = /^counter:([^,]*),([^,]*),([+-]?\d+)$/.exec(report) ?? [];
    if (status !== undefined) this.#status = status.trim();
    if (amount !== undefined) this.#ctx.counter(group!.trimStart(), name!).add(Number(amount));
    return status !== undefined || amount !== undefined;
  }

  /** The program's last words, as lines to follow the reason for a failure. */
  ending(): string {
    const lines = decoded(this.#tail + this.#open).match(/[^\r\n]+/g) ?? [];
    return [
      ...(this.#status ? [`  status: ${this.#status}`] : []),
      ...lines.slice(-TAIL_LINES).map((line, i) => `  ${i === 0 ? "stderr:" : "       "} ${line}`),
    ]
      .map((line) => `\n${escapeControlChars(line.replaceAll("\t", "  "))}`)
      .join("");
  }
}

function decoded(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}
