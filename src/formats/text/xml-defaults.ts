// The default attributes that a file declares in its own DOCTYPE. XML asks every parser to add them.
import { isUtf8 } from "node:buffer";
import { preview, RecordError } from "../../errors.ts";
import { NOT_UTF8 } from "../../types/utf8.ts";

/** By element: names, and values as they are written. */
export type AttributeDefaults = readonly (readonly [element: string, attributes: readonly [string, string][]])[];

/** Each is added to every such element, so a small file could otherwise fill the memory. */
const MAX_DEFAULTS = 100;

const TOKEN = /"[^"]*"|'[^']*'|\([^)]*\)|<!|[^\s"'(>]+/g;

/** `declarations` are ATTLISTs, with a character per byte. The first declaration of an attribute is the one that counts. */
export function defaultsIn(declarations: string, offset: number): AttributeDefaults {
  const bytes = Buffer.from(declarations, "latin1");
  if (!isUtf8(bytes)) throw new RecordError(NOT_UTF8, offset);
  const tokens = (bytes.toString().match(TOKEN) ?? []).reverse();
  const next = (): string => tokens.pop() ?? "";
  const elements = new Map<string, Map<string, string>>();
  for (let declared = new Map<string, string>(); tokens.length > 0; ) {
    const name = next();
    if (name === "<!") {
      next();
      const element = next();
      declared = elements.get(element) ?? new Map();
      elements.set(element, declared);
      continue;
    }
    if (next() === "NOTATION") next();
    if (tokens.at(-1) === "#FIXED") next();
    const value = next();
    if (!declared.has(name)) declared.set(name, value);
  }
  return [...elements].flatMap(([element, declared]) => {
    const literals = [...declared].filter(([, value]) => /^["']/.test(value));
    if (literals.length > MAX_DEFAULTS) {
      throw new RecordError(`the DOCTYPE gives ${preview(element)} over ${MAX_DEFAULTS} default attributes`, offset);
    }
    const attributes = literals.map(([name, value]): [string, string] => [name, value.slice(1, -1)]);
    return attributes.length > 0 ? [[element, attributes] as const] : [];
  });
}
