// What JSON.parse does not see to: integers that a number cannot hold, and nesting without end.
// Each has a cheap test that clears nearly every line, and a full scan for the rest.
import { MAX_DEPTH } from "../record-limit.ts";

/** 2^53 has this many digits. */
const LONG_DIGITS = 16;

const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;

/** Any run of 16 digits covers one of every 16th byte, so the others need no look. */
export function hasLongDigitRun(bytes: Buffer, start: number, end: number): boolean {
  for (let probe = start + LONG_DIGITS - 1; probe < end; probe += LONG_DIGITS) {
    if (!isDigit(bytes[probe]!)) continue;
    let from = probe;
    let to = probe + 1;
    while (from > start && isDigit(bytes[from - 1]!)) from--;
    while (to < end && isDigit(bytes[to]!)) to++;
    // The digits of a fraction, or at the start of a string, are no integer.
    if (to - from >= LONG_DIGITS && bytes[from - 1] !== 0x2e && bytes[from - 1] !== 0x22) return true;
    probe = to;
  }
  return false;
}

/** Calls `visit` for each match of the global `pattern` outside strings. The pattern must match a quote too. */
function outsideStrings(json: string, pattern: RegExp, visit: (token: string, at: number) => void): void {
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

export function nestsTooDeeply(json: string): boolean {
  if (json.length <= 2 * MAX_DEPTH || countOf(json, "[") + countOf(json, "{") <= MAX_DEPTH) return false;
  let depth = 0;
  let deepest = 0;
  outsideStrings(json, /["[\]{}]/g, (token) => {
    depth += token === "[" || token === "{" ? 1 : -1;
    deepest = Math.max(deepest, depth);
  });
  return deepest > MAX_DEPTH;
}

/** Stops counting past the limit. */
function countOf(json: string, bracket: string): number {
  let count = 0;
  for (let at = json.indexOf(bracket); at >= 0 && count <= MAX_DEPTH; at = json.indexOf(bracket, at + 1)) count++;
  return count;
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
