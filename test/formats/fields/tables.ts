// Random tables. A cell is its spelling and what it means, which is known before it is spelt.
import fc from "fast-check";
import { Decimal, t } from "howdah";

const cell = (text, value, isLiteral = false) => ({ text, value, isLiteral });
const digits = (most) => fc.stringMatching(new RegExp(`^[0-9]{1,${most}}$`));

export const texts = fc.string({
  unit: fc.constantFrom(...'ab1 ,;"\\\n\t{é\u00a0😀', "\r\n", "\0", "e\u0301", "sixteen letters."),
  maxLength: 5,
});

const integers = (values, meaning) =>
  fc
    .tuple(values, fc.nat(9))
    .map(([n, way]) =>
      cell([` ${n} `, `${n}.0`, `${n}e0`, n < 0 ? `${n}` : `+0${n}`][way] ?? `${n}`, meaning(n), way % 3 !== 0),
    );

const fractions = (meaning) =>
  fc
    .tuple(fc.constantFrom("", "-"), fc.oneof(digits(3), digits(20)), fc.oneof(digits(2), digits(12)), fc.nat(7))
    .map(([sign, whole, fraction, way]) => {
      const text = `${sign}${BigInt(whole)}${way === 0 ? "" : `.${fraction}`}${way === 1 ? "e-3" : ""}`;
      return cell(way === 2 ? `${text} ` : text, meaning(text), way !== 2 && way !== 3);
    });

const DAY_MS = 86_400_000;
const moments = fc.oneof(fc.integer({ min: -6e13, max: 2e14 }), fc.integer({ min: -1e10, max: 4.1e12 }));

const dates = (meaning) =>
  fc.tuple(moments, fc.nat(7), fc.integer({ min: 1, max: 999 })).map(([ms, way, micros]) => {
    const iso = (shift = 0) => new Date(ms + shift).toISOString();
    const down = (unit) => Math.floor(ms / unit) * unit;
    const [text, whole, finer = 0] = [
      [iso().slice(0, 10), down(DAY_MS)],
      [iso().slice(0, 10).replaceAll("-", "/"), down(DAY_MS)],
      [iso().slice(0, 19).replace("T", " "), down(1000)],
      [iso().slice(0, 16), down(60_000)],
      [iso(-19_800_000).replace("Z", "-05:30"), ms],
      [iso().replace("Z", `${micros}`.padStart(3, "0")), ms, micros],
    ][way] ?? [iso(), ms];
    return cell(text, meaning(whole, finer));
  });

const labels = fc.oneof(texts, digits(17), fc.constantFrom("1.50", "-3", "1e3", "1.2.3", "2020-01-02", "Жук", "東京"));

export const COLUMNS = {
  text: [t.text, texts.map((text) => cell(text, text))],
  label: [t.label, labels.map((text) => cell(text, text.trim().normalize()))],
  int: [t.int, integers(fc.integer(), Number)],
  long: [t.long, integers(fc.oneof(fc.integer(), fc.maxSafeInteger()), Number)],
  bigint: [t.bigint, integers(fc.oneof(fc.bigInt(-99n, 99n), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)), BigInt)],
  double: [t.double, fractions((text) => Number(text) + 0)],
  decimal: [t.decimal, fractions((text) => new Decimal(text))],
  date: [t.date, dates((ms) => new Date(ms))],
  timestamp: [t.timestamp, dates((ms, micros) => new Decimal(`${BigInt(ms) * 1000n + BigInt(micros)}e-3`))],
  boolean: [t.boolean, fc.constantFrom(cell("true", true, true), cell("false", false, true), cell("No", false))],
};

const MISSING = cell("", null);

function columnOf([kind, optional]) {
  const [type, cells] = COLUMNS[kind];
  if (!optional) return { type, cells };
  const present = cells.map((each) => (each.value === "" ? MISSING : each));
  return { type: t.optional(type), cells: fc.oneof(present, present, fc.constant(MISSING)) };
}

/** The types of one to five columns, and rows of cells. */
export const tables = fc
  .array(fc.tuple(fc.constantFrom(...Object.keys(COLUMNS)), fc.boolean()).map(columnOf), { minLength: 1, maxLength: 5 })
  .chain((columns) =>
    fc.record({
      types: fc.constant(columns.map(({ type }) => type)),
      rows: fc.array(fc.tuple(...columns.map(({ cells }) => cells)), { minLength: 1, maxLength: 6 }),
    }),
  );

export const sizes = fc.record({
  splitSize: fc.oneof(fc.integer({ min: 5, max: 200 }), fc.constant(Infinity)),
  chunkSize: fc.oneof(fc.integer({ min: 1, max: 70 }), fc.constant(65_536)),
});
