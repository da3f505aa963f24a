import { RecordError } from "../../errors.ts";
import type { Batch, InputFormat } from "../../job/input-format.ts";
import { TOO_DEEP } from "../record-limit.ts";
import { BlockDecoder } from "./block-decoder.ts";
import { hasLongDigitRun, nestsTooDeeply, withExactIntegers } from "./json-guards.ts";
import { type LineCursor, lineFormat, plainLines } from "./lines.ts";
import { type Schema, shortened, validated } from "./schema.ts";
import { oneOf, optionOf } from "./settings.ts";

/** Making a bigint takes more than linear time. */
const MAX_DIGITS = 4096;

const BIG_INTEGERS = ["bigint", "string", "number"] as const;
type BigIntegers = (typeof BIG_INTEGERS)[number];

export interface JsonlOptions<T> {
  /** Checks each record, and gives it its type. */
  readonly schema?: Schema<T>;
  /** What an integer beyond 2^53 becomes. A bigint by default; "number" rounds it. */
  readonly bigIntegers?: BigIntegers;
}

/** A JSON value on each line, with its byte offset. Blank lines are passed over. */
export function jsonl<T = unknown>(given: Schema<T> | JsonlOptions<T> = {}): InputFormat<number, T> {
  const { schema, bigIntegers = "bigint" }: JsonlOptions<T> = "~standard" in given ? { schema: given } : given;
  return lineFormat(plainLines, (conf) => {
    const chosen = oneOf("bigIntegers", conf.get("howdah.jsonl.bigIntegers") ?? bigIntegers, BIG_INTEGERS);
    return (lines) => new JsonLines(lines, schema, chosen);
  });
}

class JsonLines<T> implements Batch<number, T> {
  key = 0;
  value!: T;
  readonly #lines: LineCursor;
  readonly #decoder: BlockDecoder;
  /** The block with a character per byte. */
  readonly #text: string;
  readonly #schema: Schema<T> | undefined;
  readonly #bigIntegers: BigIntegers;

  constructor(lines: LineCursor, schema: Schema<T> | undefined, bigIntegers: BigIntegers) {
    this.#lines = lines;
    this.#decoder = new BlockDecoder(lines.bytes);
    this.#text = lines.bytes.toString("latin1");
    this.#schema = schema;
    this.#bigIntegers = bigIntegers;
  }

  get offset(): number {
    return this.#lines.offset;
  }

  next(): boolean {
    const lines = this.#lines;
    while (lines.advance()) {
      const { bytes, start, end, offset } = lines;
      // JSON.parse copies what it keeps, so a slice of the block will do.
      let json = this.#decoder.isAscii(start, end)
        ? this.#text.slice(start, end)
        : this.#decoder.decode(start, end, offset);
      // `trim` also takes the byte order marks of files that were joined.
      if (bytes[start] !== 0x7b) json = json.trim();
      if (json === "") continue;
      let value = this.#parse(json);
      if (this.#bigIntegers !== "number" && hasLongDigitRun(bytes, start, end)) {
        value = withExactIntegers(value, json, (digits) => this.#bigInteger(digits));
      }
      this.key = offset;
      this.value = this.#schema ? validated(this.#schema, value, offset) : (value as T);
      return true;
    }
    return false;
  }

  #parse(json: string): unknown {
    if (nestsTooDeeply(json)) throw new RecordError(TOO_DEEP, this.offset, json);
    try {
      return JSON.parse(json);
    } catch (error) {
      const reason = /^[[{]\s*$|^\[\s*\{.*,\s*$/.test(json.slice(0, 4096))
        ? "a value runs over several lines. JSON Lines has one on each, as `jq -c` writes them"
        : shortened((error as Error).message);
      throw new RecordError(`the line is not JSON: ${reason}`, this.offset, json);
    }
  }

  #bigInteger(digits: string): bigint | string {
    if (this.#bigIntegers === "string") return digits;
    if (digits.length <= MAX_DIGITS) return BigInt(digits);
    const option = optionOf("jsonl", "bigIntegers", "string");
    throw new RecordError(`an integer has over ${MAX_DIGITS} digits. Read it as text with ${option}`, this.offset);
  }
}
