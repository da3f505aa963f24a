import { homedir, tmpdir, userInfo } from "node:os";
import { preview, UsageError } from "../errors.ts";
import { parseSize } from "../sizes.ts";
import { currentName } from "./old-keys.ts";

export type Settings = Readonly<Record<string, string | number | boolean>>;

/** Hadoop's limit, which also ends a cycle. */
const MAX_SUBSTITUTIONS = 20;

/** The innermost `${name}`. */
const VARIABLE = /\$\{([^}$ ]+)\}/;

/**
 * A run's settings by key. A key's old and current names are one key.
 * A getter returns `undefined` for a key that is not set.
 */
export class Configuration {
  readonly #values = new Map<string, string>();

  /** Later settings win. */
  constructor(...layers: (Settings | undefined)[]) {
    for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
      if (value !== undefined) this.#values.set(currentName(key), `${value}`);
    }
  }

  /** The value as it was written. */
  getRaw(key: string): string | undefined {
    return this.#values.get(currentName(key));
  }

  /** The value with each `${key}` and `${env.NAME}` filled in, up to the first that is unknown. */
  get(key: string): string | undefined {
    let value = this.getRaw(key);
    for (let count = 0; count < MAX_SUBSTITUTIONS; count++) {
      const match = value?.match(VARIABLE);
      const filling = match ? this.#variable(match[1]!) : undefined;
      if (!match || filling === undefined || filling.includes(match[0])) return value;
      value = value!.replace(VARIABLE, () => filling);
    }
    throw new UsageError(`${key} needs ${MAX_SUBSTITUTIONS} or more substitutions. Do two keys refer to each other?`);
  }

  #variable(name: string): string | undefined {
    const [, variable, operator, fallback] = /^env\.([^:-]+)(?:(:?-)(.*))?$/s.exec(name) ?? [];
    if (variable === undefined) return systemProperty(name) ?? this.getRaw(name);
    const value = process.env[variable];
    return operator === ":-" ? value || fallback : (value ?? fallback);
  }

  getNumber(key: string): number | undefined {
    return this.#parse(key, "a number", (text) => (text !== "" && Number.isFinite(+text) ? +text : undefined));
  }

  /** A whole number. */
  getCount(key: string): number | undefined {
    return this.#parse(key, "a whole number", (text) => (/^(\d+|0x[\da-f]+)$/i.test(text) ? +text : undefined));
  }

  getBoolean(key: string): boolean | undefined {
    return this.#parse(key, "true or false", (text) => (/^(true|false)$/i.test(text) ? /true/i.test(text) : undefined));
  }

  /** A size such as `128m`, in bytes. */
  getBytes(key: string): number | undefined {
    return this.#parse(key, "a size such as 128m", parseSize);
  }

  /** The parts between commas, without the empty ones. */
  getStrings(key: string): string[] | undefined {
    return this.get(key)?.split(",").filter(Boolean);
  }

  #parse<T>(key: string, expected: string, parse: (text: string) => T | undefined): T | undefined {
    const text = this.get(key);
    if (text === undefined) return undefined;
    const value = parse(text.trim());
    if (value === undefined) throw new UsageError(`${key} must be ${expected}, not ${preview(text)}`);
    return value;
  }

  /** Every setting as written, under its current name. */
  settings(): Record<string, string> {
    return Object.fromEntries(this.#values);
  }
}

const JAVA_PROPERTIES = new Map<string, () => string>([
  ["user.name", () => userInfo().username],
  ["user.home", homedir],
  ["user.dir", () => process.cwd()],
  ["java.io.tmpdir", tmpdir],
]);

/** What Hadoop's JVM would have: the properties that site files refer to, and those in HADOOP_OPTS. */
function systemProperty(name: string): string | undefined {
  const prefix = `-D${name}=`;
  const option = process.env.HADOOP_OPTS?.split(/\s+/).findLast((word) => word.startsWith(prefix));
  return option?.slice(prefix.length) ?? JAVA_PROPERTIES.get(name)?.();
}
