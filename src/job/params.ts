import { preview, UsageError } from "../errors.ts";

/** A typed setting of a job. `howdah run` makes a flag of it. */
export interface Param<T> {
  readonly description: string | undefined;
  /** Stands for the value in `--help`. A switch has none. */
  readonly placeholder: string | undefined;
  readonly required: boolean;
  readonly default: T | undefined;
  /** What the value must be, for messages. */
  readonly expected: string;
  /** Takes the value itself or its text. Returns `undefined` for anything else. */
  parse(given: unknown): T | undefined;
}

export type Params = Readonly<Record<string, Param<unknown>>>;
export type ParamValues<P extends Params> = { readonly [Name in keyof P]: P[Name] extends Param<infer T> ? T : never };

/** A param must be given, unless it has a default or is optional. */
export interface ParamOptions<T> {
  readonly description?: string;
  readonly default?: T;
  readonly optional?: boolean;
}

type ParamOf<T, Options> = Param<Options extends { optional: true } ? T | undefined : T>;

function define<T, Options extends ParamOptions<T>>(
  kind: Pick<Param<T>, "placeholder" | "expected" | "parse">,
  options: Options | undefined,
): ParamOf<T, Options> {
  const required = options?.default === undefined && !options?.optional;
  return { ...kind, description: options?.description, default: options?.default, required } as ParamOf<T, Options>;
}

function toNumber(given: unknown): number | undefined {
  const value = typeof given === "string" && given.trim() !== "" ? Number(given) : given;
  return Number.isFinite(value) ? (value as number) : undefined;
}

/** The kinds of params. */
export const param = {
  string<const Options extends ParamOptions<string>>(options?: Options): ParamOf<string, Options> {
    const parse = (given: unknown) => (typeof given === "string" ? given : undefined);
    return define<string, Options>({ placeholder: "TEXT", expected: "text", parse }, options);
  },

  number<const Options extends ParamOptions<number>>(options?: Options): ParamOf<number, Options> {
    return define<number, Options>({ placeholder: "X", expected: "a number", parse: toNumber }, options);
  },

  integer<const Options extends ParamOptions<number>>(options?: Options): ParamOf<number, Options> {
    const parse = (given: unknown) => (Number.isSafeInteger(toNumber(given)) ? toNumber(given) : undefined);
    return define<number, Options>({ placeholder: "N", expected: "an integer", parse }, options);
  },

  /** A switch, off by default. */
  boolean(options: Omit<ParamOptions<boolean>, "optional"> = {}): Param<boolean> {
    const parse = (given: unknown) => [false, true].find((value) => given === value || given === `${value}`);
    return define({ placeholder: undefined, expected: "true or false", parse }, { default: false, ...options });
  },

  choice<const Choice extends string, const Options extends ParamOptions<NoInfer<Choice>>>(
    choices: readonly Choice[],
    options?: Options,
  ): ParamOf<Choice, Options> {
    const parse = (given: unknown) => choices.find((choice) => choice.toLowerCase() === `${given}`.toLowerCase());
    const kind = { placeholder: choices.join("|"), expected: `one of ${choices.join(", ")}`, parse };
    return define<Choice, Options>(kind, options);
  },
} as const;

/** `minLength` is `min-length` on the command line. */
export function flagOf(name: string): string {
  return name.replace(/(?<=[a-z\d])[A-Z]/g, "-$&").toLowerCase();
}

/** Checks what was given against the job's params, and fills in the defaults. */
export function resolveParams(params: Params, given: Readonly<Record<string, unknown>> = {}): Record<string, unknown> {
  const names = Object.keys(params);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new UsageError(`the job has no param "${unknown}". It has: ${names.join(", ") || "none"}`);
  }
  return Object.fromEntries(
    Object.entries(params).map(([name, { required, expected, parse, default: fallback }]) => {
      const raw = Object.hasOwn(given, name) ? given[name] : undefined;
      if (raw === undefined && required) throw new UsageError(`the job needs --${flagOf(name)}: ${expected}`);
      const value = raw === undefined ? fallback : parse(raw);
      if (raw !== undefined && value === undefined) {
        throw new UsageError(`--${flagOf(name)} must be ${expected}, not ${preview(raw)}`);
      }
      return [name, value];
    }),
  );
}
