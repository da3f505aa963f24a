// Marks each value of a join with the side that it came from.

import type { Context, MapCode, MapFunction, Mapper } from "../job/context.ts";
import type { OutputTypes } from "../job/output-format.ts";
import { isClass } from "../task/callbacks.ts";
import type { Type } from "../types/type.ts";
import { valueType } from "../types/value-type.ts";

export interface Tagged {
  readonly isLeft: boolean;
  readonly value: unknown;
}

/** A boolean, and then a value of that side. It prints as the name of its side too, which is what `howdah stages` shows. */
export function taggedType(left: Type<unknown>, right: Type<unknown>): Type<Tagged> {
  const typeOf = (isLeft: boolean): Type<unknown> => (isLeft ? left : right);
  return valueType({
    name: `join(${left.name}, ${right.name})`,
    copy: ({ isLeft, value }) => ({ isLeft, value: typeOf(isLeft).copy(value) }),
    write({ isLeft, value }, out) {
      out.byte(Number(isLeft));
      if (isLeft) left.write(value, out);
      else right.write(value, out);
    },
    read: (input) =>
      input.byte() ? { isLeft: true, value: left.read(input) } : { isLeft: false, value: right.read(input) },
    print({ isLeft, value }, printer) {
      printer.text(isLeft ? "left\t" : "right\t");
      typeOf(isLeft).print(value, printer);
    },
  });
}

type Plain = Mapper<unknown, unknown, unknown, unknown>;
type PlainCode = MapCode<unknown, unknown, unknown, unknown>;

function mapperOf(code: PlainCode): Plain {
  return isClass(code, "map")
    ? new (code as new () => Plain)()
    : { map: code as MapFunction<unknown, unknown, unknown, unknown> };
}

/** These change as the task reads. As getters of an object literal, they would make V8 look each field up by name. */
class SideContext {
  readonly #ctx: Context<unknown, Tagged>;

  constructor(ctx: Context<unknown, Tagged>) {
    this.#ctx = ctx;
  }

  get file(): string {
    return this.#ctx.file;
  }

  get offset(): number | undefined {
    return this.#ctx.offset;
  }

  get split(): Context<unknown, unknown>["split"] {
    return this.#ctx.split;
  }
}

class TaggingMapper {
  readonly #mapper: Plain;
  readonly #isLeft: boolean;
  readonly #types: OutputTypes<unknown, unknown>;
  #ctx!: Context<unknown, unknown>;

  constructor(isLeft: boolean, types: OutputTypes<unknown, unknown>, code: PlainCode) {
    this.#mapper = mapperOf(code);
    this.#isLeft = isLeft;
    this.#types = types;
  }

  setup(ctx: Context<unknown, Tagged>): unknown {
    const isLeft = this.#isLeft;
    const own: Partial<Context<unknown, unknown>> = {
      output: (name: string, types = this.#types) => ctx.output(name, types),
      emit: (key, value) => ctx.emit(key, { isLeft, value }),
      emitBytes: (bytes, start, end, value) => ctx.emitBytes(bytes, start, end, { isLeft, value }),
      emitWords: (bytes, start, end, value) => ctx.emitWords(bytes, start, end, { isLeft, value }),
    };
    this.#ctx = Object.assign(new SideContext(ctx), ctx, own);
    return this.#mapper.setup?.(this.#ctx);
  }

  map(key: unknown, value: unknown): unknown {
    return this.#mapper.map(key, value, this.#ctx);
  }

  cleanup(): unknown {
    return this.#mapper.cleanup?.(this.#ctx);
  }
}

/** A mapper that runs `code` and tags what it emits. */
export function tagging(
  side: "left" | "right",
  types: OutputTypes<unknown, unknown>,
  code: PlainCode = (key: unknown, value: unknown, ctx: Context<unknown, unknown>) => ctx.emit(key, value),
): MapCode<unknown, unknown, unknown, Tagged> {
  return class extends TaggingMapper {
    constructor() {
      super(side === "left", types, code);
    }
  };
}
