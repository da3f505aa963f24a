import type { Configuration } from "../../job/configuration.ts";
import type { Batch, InputFormat } from "../../job/input-format.ts";
import { type FieldOptions, type FieldSpecs, hasFields, type RowOf } from "../fields/fields.ts";
import type { TableFormat } from "../fields/with-fields.ts";
import { BlockDecoder, SMALL_STRING_BYTES } from "./block-decoder.ts";
import { hasLongDigitRun } from "./json-guards.ts";
import { BIG_INTEGERS, type BigIntegers, parseJson, withBigIntegers } from "./json-parser.ts";
import { jsonlWithFields } from "./jsonl-fields.ts";
import { type LineCursor, lineFormat, plainLines } from "./lines.ts";
import { type Schema, validated } from "./schema.ts";
import { oneOf } from "./settings.ts";

export interface JsonlOptions<T> {
  /** Checks each record, and gives it its type. */
  readonly schema?: Schema<T>;
  /** What an integer beyond 2^53 becomes. A bigint by default; "number" rounds it. */
  readonly bigIntegers?: BigIntegers;
}

export function jsonOptionsOf(given: object): JsonlOptions<unknown> {
  return "~standard" in given ? { schema: given as Schema<unknown> } : given;
}

export function bigIntegersOf({ bigIntegers = "bigint" }: JsonlOptions<unknown>, conf: Configuration): BigIntegers {
  return oneOf("bigIntegers", conf.get("howdah.jsonl.bigIntegers") ?? bigIntegers, BIG_INTEGERS);
}

/** A JSON value on each line, with its byte offset. Blank lines are passed over. */
export function jsonl<const F extends FieldSpecs>(options: FieldOptions<F>): TableFormat<RowOf<F>>;
export function jsonl<T = unknown>(given?: Schema<T> | JsonlOptions<T>): InputFormat<number, T>;
export function jsonl(given: object = {}): InputFormat<number, unknown> {
  const options = jsonOptionsOf(given);
  if (hasFields(options)) return jsonlWithFields(options);
  return lineFormat(plainLines, (conf) => {
    const chosen = bigIntegersOf(options, conf);
    return (lines) => new JsonLines(lines, options.schema, chosen);
  });
}

class JsonLines<T> implements Batch<number, T> {
  key = 0;
  value!: T;
  readonly #lines: LineCursor;
  readonly #decoder: BlockDecoder;
  /** Some lines of the block, with a character per byte. */
  #text = "";
  #textStart = 0;
  readonly #schema: Schema<T> | undefined;
  readonly #bigIntegers: BigIntegers;

  constructor(lines: LineCursor, schema: Schema<T> | undefined, bigIntegers: BigIntegers) {
    this.#lines = lines;
    this.#decoder = new BlockDecoder(lines.bytes);

    this.#schema = schema;
    this.#bigIntegers = bigIntegers;
  }

  get offset(): number {
    return this.#lines.offset;
  }

  /** JSON.parse copies what it keeps, so a slice of a long string will do. */
  #slice(start: number, end: number): string {
    if (end > this.#textStart + this.#text.length) {
      this.#text = this.#lines.bytes.toString("latin1", start, Math.max(end, start + SMALL_STRING_BYTES));
      this.#textStart = start;
    }
    return this.#text.slice(start - this.#textStart, end - this.#textStart);
  }

  next(): boolean {
    const lines = this.#lines;
    while (lines.advance()) {
      const { bytes, start, end, offset } = lines;
      let json = this.#decoder.isAscii(start, end) ? this.#slice(start, end) : this.#decoder.decode(start, end, offset);
      // `trim` also takes the byte order marks of files that were joined.
      if (bytes[start] !== 0x7b) json = json.trim();
      if (json === "") continue;
      let value = parseJson(json, offset);
      if (this.#bigIntegers !== "number" && hasLongDigitRun(bytes, start, end)) {
        value = withBigIntegers(value, json, this.#bigIntegers, offset);
      }
      this.key = offset;
      this.value = this.#schema ? validated(this.#schema, value, offset) : (value as T);
      return true;
    }
    return false;
  }
}
