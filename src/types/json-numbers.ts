// Finds and restores the numbers of a JSON text that JSON.parse rounds.

/** 2^53 has this many digits. */
export const LONG_DIGITS = 16;

/** Calls `visit` for each match of the global `pattern` outside strings. The pattern must match a quote too. */
export function outsideStrings(json: string, pattern: RegExp, visit: (token: string, at: number) => void): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(json); match; match = pattern.exec(json)) {
    if (match[0] !== '"') {
      visit(match[0], match.index);
      continue;
    }
    let at = match.index + 1;
    while (at < json.length && json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
    pattern.lastIndex = at + 1;
  }
}

export function isBigInteger(token: string): boolean {
  return token.length >= LONG_DIGITS && !/[.eE]/.test(token) && !Number.isSafeInteger(Number(token));
}

/** Rewrites each `wanted` number that stands outside strings. */
function replaceNumbers(json: string, wanted: (token: string) => boolean, replace: (token: string) => string): string {
  let replaced = "";
  let copied = 0;
  outsideStrings(json, /"|-?\d[\d.eE+-]*/g, (token, at) => {
    if (!wanted(token)) return;
    replaced += json.slice(copied, at) + replace(token);
    copied = at + token.length;
  });
  return replaced + json.slice(copied);
}

/** JSON.stringify writes doubles up to 1e21 as integers, padded with zeros that a reader would take for exact digits. */
export function withLargeDoublesAsExponents(json: string): string {
  return /\d{16}/.test(json) ? replaceNumbers(json, isBigInteger, (digits) => Number(digits).toExponential()) : json;
}

/**
 * Puts right the `wanted` numbers, which were rounded in `parsed`, which came from `json`. The text is parsed again with those
 * in quotes: wherever a number has become a string, that string holds the digits.
 */
export function withExactNumbers(
  parsed: unknown,
  json: string,
  wanted: (token: string) => boolean,
  convert: (token: string) => unknown,
): unknown {
  const quoted = replaceNumbers(json, wanted, (token) => `"${token}"`);
  if (quoted.length === json.length) return parsed;

  function restore(rounded: unknown, exact: unknown): unknown {
    if (typeof rounded === "number" && typeof exact === "string") return convert(exact);
    if (typeof rounded !== "object" || rounded === null) return rounded;
    const members = rounded as Record<string, unknown>;
    for (const name of Object.keys(members)) members[name] = restore(members[name], (exact as typeof members)[name]);
    return members;
  }
  return restore(parsed, JSON.parse(quoted));
}
