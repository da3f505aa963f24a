// Marks each value of a join with the side that it came from.
import type { Context, MapCode, MapFunction, Mapper } from "../job/context.ts";
import type { OutputTypes } from "../job/output-format.ts";
import { t } from "../types/index.ts";
import type { Type } from "../types/type.ts";

/** The flag is needed because a side's own values may be null. */
export interface Tagged {
  isLeft: boolean;
  left: unknown;
  right: unknown;
}

/** It prints as the name of its side and that side's value, which is what `howdah stages` shows. */
export function taggedType(left: Type<unknown>, right: Type<unknown>): Type<Tagged> {
  return {
    ...t.struct({ isLeft: t.boolean, left: t.optional(left), right: t.optional(right) }),
    print(value, printer) {
      printer.text(value.isLeft ? "left\t" : "right\t");
      if (value.isLeft) left.print(value.left, printer);
      else right.print(value.right, printer);
    },
  };
}

type Plain = Mapper<unknown, unknown, unknown, unknown>;
type PlainCode = MapCode<unknown, unknown, unknown, unknown>;

function mapperOf(code: PlainCode): Plain {
  const isClass = typeof code.prototype?.map === "function" || /^class\b/.test(`${code}`);
  return isClass ? new (code as new () => Plain)() : { map: code as MapFunction<unknown, unknown, unknown, unknown> };
}

/** A mapper that runs `code` and tags what it emits. */
export function tagging(
  side: "left" | "right",
  types: OutputTypes<unknown, unknown>,
  code: PlainCode = (key: unknown, value: unknown, ctx: Context<unknown, unknown>) => ctx.emit(key, value),
): MapCode<unknown, unknown, unknown, Tagged> {
  const tag = (given: unknown): Tagged => {
    // `t.optional` would take a missing value that the side's own type refuses.
    const value = given ?? types.value.copy(given);
    return side === "left" ? { isLeft: true, left: value, right: null } : { isLeft: false, left: null, right: value };
  };
  return class {
    readonly #mapper = mapperOf(code);
    #ctx!: Context<unknown, unknown>;

    setup(ctx: Context<unknown, Tagged>): unknown {
      this.#ctx = {
        ...ctx,
        // These two change as the task reads, and a spread leaves them out.
        get file() {
          return ctx.file;
        },
        get split() {
          return ctx.split;
        },
        output: (name: string, own = types) => ctx.output(name, own),
        emit: (key, value) => ctx.emit(key, tag(value)),
        emitBytes: (bytes, start, end, value) => ctx.emitBytes(bytes, start, end, tag(value)),
        emitWords: (bytes, start, end, value) => ctx.emitWords(bytes, start, end, tag(value)),
      };
      return this.#mapper.setup?.(this.#ctx);
    }

    map(key: unknown, value: unknown): unknown {
      return this.#mapper.map(key, value, this.#ctx);
    }

    cleanup(): unknown {
      return this.#mapper.cleanup?.(this.#ctx);
    }
  };
}
