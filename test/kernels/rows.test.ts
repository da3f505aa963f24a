import assert from "node:assert/strict";
import { ByteWriter, printed, t } from "howdah";
import * as layout from "../../dist/internal.js";
import { ALL_BYTES, bytesOfRow, heap, kernels, pairsOf, property, read, rowOf, times } from "./support.ts";

const { ABSENT, ESCAPED, FIELD_BYTES, LITERAL, QUOTED, ROW_BYTES, UNQUOTED, UNUSUAL, VALUE_BYTES } = layout;

const wordsAt = (address, count) => times(count, (i) => heap.view.getUint32(address + 4 * i, true));
const placeWords = (arena, words) => arena.input(Buffer.from(Int32Array.from(words).buffer).toString("latin1"))[0];
const latin1 = (text) => Buffer.from(text).toString("latin1");

/** The kernels rely on a line feed after the text. */
function placeText(arena, text) {
  const [start, end] = arena.input(`${text}\n`);
  return [start, end - 1];
}

function fieldAt(row, index) {
  const [start, end, kind] = wordsAt(row + ROW_BYTES + index * FIELD_BYTES, 3);
  return [read(start, end), kind];
}

/** Calls `find` with a small table until it has found every row. */
function allRows(random, arena, width, start, find) {
  const rowBytes = ROW_BYTES + width * FIELD_BYTES;
  const capacity = random.int(1, 5);
  const table = arena.allocate(capacity * rowBytes);
  const rows = [];
  for (let at = start, count = 1; count > 0; at = heap.result(0)) {
    count = find(at, table, rowBytes, capacity);
    for (const row of times(count, (i) => table + i * rowBytes)) {
      const [from, to, fieldCount, flags] = wordsAt(row, 4);
      const fields = flags & UNUSUAL ? undefined : times(width, (i) => fieldAt(row, i));
      rows.push({ offset: from - start, text: read(from, to), fieldCount, flags, fields });
    }
  }
  return rows;
}

function csvSyntax(arena, separator, width, backslashes = false) {
  const bytes = Buffer.from(separator, "latin1");
  const [name] = arena.input("name");
  const escaping = backslashes ? 0x5c : -1;
  return placeWords(arena, [
    bytes.readUIntLE(0, bytes.length),
    bytes.length,
    0x22,
    escaping,
    -1,
    0,
    width,
    width,
    name,
    4,
  ]);
}

const SEPARATORS = [",", "\t", "§", "│", "😀"].map(latin1);

property("findCsvRows and skipCsvRows find the rows and fields that were written", 400, (random, arena, index) => {
  const separator = random.pick(SEPARATORS);
  const width = random.int(1, 4);
  const field = () => {
    const length = random.pick([index % 70, random.length()]);
    if (!random.oneIn(3)) return [`x${random.bytes(length, `ab" ${separator.slice(0, -1).slice(0, 1)}`)}`, UNQUOTED];
    const inner = `x${random.bytes(length, random.pick(["ab", `a"${separator}`, 'a"\r\n']))}`.replaceAll('"', '""');
    return [inner, inner.includes('"') ? ESCAPED : QUOTED];
  };
  let text = "";
  const expected = times(random.int(1, 12), () => {
    const fields = times(random.oneIn(6) ? random.int(1, 6) : width, field);
    const line = fields.map(([inner, kind]) => (kind === UNQUOTED ? inner : `"${inner}"`)).join(separator);
    const offset = text.length;
    text += line + random.pick(["\n", "\r\n", "\r", "\n\n"]);
    const inDoubt = /[\r\n]/.test(line) && fields.some(([, kind]) => kind === UNQUOTED);
    const isUsual = fields.length === width && fields[0][1] !== ESCAPED && !inDoubt;
    return { offset, text: line, fieldCount: fields.length, fields: isUsual ? fields : undefined };
  });
  const [last, isEnded] = [random.oneIn(2), random.oneIn(2)];
  const [start, end] = placeText(arena, isEnded ? text : text.replace(/[\r\n]+$/, ""));
  const syntax = csvSyntax(arena, separator, width);
  const rows = allRows(random, arena, width, start, (at, ...table) =>
    kernels.findCsvRows(syntax, at, end, last, ...table),
  );
  assert.deepEqual(
    rows.map(({ flags, ...row }) => row),
    last || isEnded ? expected : expected.slice(0, -1),
  );

  const until = random.int(0, expected.at(-1).offset);
  const scratch = arena.allocate(ROW_BYTES + width * FIELD_BYTES);
  const cut = kernels.skipCsvRows(syntax, start, start + until, end, scratch) - start;
  const next = expected.find(({ offset }) => offset >= until).offset;
  assert(cut >= until && cut <= next && /^[\r\n]*$/.test(text.slice(cut - 1, next)), `${cut} is not before a row`);
});

property("findCsvRows covers any bytes with rows, and markTotals marks those with its words", 400, (random, arena) => {
  const pieces = [
    '"',
    '""',
    "\\",
    ",",
    "\n",
    "\r",
    " ",
    "Total",
    "SUM",
    "summer",
    "tot",
    "x",
    "\xff",
    "0123456789abcde",
  ];
  const text = times(random.int(0, 60), () => random.pick(pieces)).join("");
  const [start, end] = placeText(arena, text);
  const syntax = csvSyntax(arena, ",", 2, random.oneIn(2));
  const rowsOf = (findsTotals) =>
    allRows(random, arena, 2, start, (at, table, rowBytes, capacity) => {
      const count = kernels.findCsvRows(syntax, at, end, true, table, rowBytes, capacity);
      if (findsTotals && count > 0) kernels.markTotals(table, rowBytes, count);
      return count;
    });
  const rows = rowsOf(false);
  const joined = rows.map((row) => row.text).join("");
  assert.equal(joined.replace(/[\r\n]/g, ""), text.replace(/[\r\n]/g, ""));
  assert.deepEqual(
    rowsOf(true).map(({ flags }) => flags),
    rows.map((row) => row.flags | (/total|sum(?![a-z])/i.test(row.text) ? UNUSUAL : 0)),
  );
});

function jsonValue(random, depth) {
  const inner = () => jsonValue(random, depth + 1);
  return random.pick([
    () => random.bytes(random.length(), random.pick(["xy", 'x"\\\n\x01/'])),
    () => random.pick([true, false, null, 0, -1.5, 1e21, 1e-7, random.integer(true)]),
    () => times(depth < 3 ? random.int(0, 2) : 0, inner),
    () => Object.fromEntries(times(depth < 3 ? random.int(0, 3) : 0, () => [random.pick(["a", "b", "xy"]), inner()])),
  ])();
}

property("findJsonRows passes only JSON, and finds its members as JSON.parse does", 600, (random, arena) => {
  const member = (name, field, children = []) => {
    const at = placeWords(arena, children);
    return [arena.input(name)[0], name.length, field, 1, at, at + 4 * children.length];
  };
  const root = placeWords(arena, member("", -1, [...member("a", 0), ...member("b", -1, member("a", 1))]));
  const lines = times(random.int(1, 12), () => {
    const names = times(random.int(0, 4), () => random.pick(["a", "b", "b", "other"]));
    const values = names.map((name) =>
      name === "b" && random.oneIn(2) ? { a: jsonValue(random, 2) } : jsonValue(random, 0),
    );
    const line = `{${names.map((name, i) => `"${name}": ${JSON.stringify(values[i])}`).join(",")}}`;
    const isPlain = new Set(names).size === names.length && !Array.isArray(values[names.indexOf("b")]);
    if (random.oneIn(2)) return { line, isPlain };
    const at = random.int(1, line.length);
    return { line: line.slice(0, at) + random.pick('{}[]",:\\ 0-.eu\0') + line.slice(at + random.pick([0, 1, 999])) };
  });
  const [start, end] = placeText(arena, lines.map(({ line }) => line).join(random.pick(["\n", "\r\n"])));
  const rows = allRows(random, arena, 2, start, (at, ...table) => kernels.findJsonRows(root, 2, at, end, ...table));
  assert.equal(rows.length, lines.length);
  for (const [i, { text, fields }] of rows.entries()) {
    assert.equal(text, lines[i].line);
    assert(fields || !lines[i].isPlain, `${text} was left to JavaScript`);
    if (!fields) continue;
    const { a = null, b } = JSON.parse(text);
    const found = fields.map(([span, kind]) =>
      kind === ABSENT ? null : kind === QUOTED ? span : JSON.parse(kind === LITERAL ? span : `"${span}"`),
    );
    assert.deepEqual(found, [a, b?.a ?? null]);
  }
});

property("findJsonRows takes a name for the last line's only if it is the same", 300, (random, arena) => {
  // With its quotes and colon, a name is remembered up to 16 bytes.
  const name = "n".repeat(random.pick([1, 12, 13, 14, 15, 30]));
  const member = (field, children = []) => {
    const at = placeWords(arena, children);
    return [arena.input(name)[0], name.length, field, 1, at, at + 4 * children.length];
  };
  const isNested = random.oneIn(2);
  const root = placeWords(arena, member(-1, isNested ? member(-1, member(0)) : member(0)));
  const others = [`${name}x`, `${name.slice(1)}x`, `x${name}`];
  // More names than are remembered come first, so that two of one line share a place.
  const padding = times(random.pick([0, 0, 62, 63, 64]), (i) => `"p${i}":0`);
  const objectOf = (depth) => {
    const names = [...new Set(times(random.int(0, 3), () => random.pick([name, name, ...others])))];
    const textOf = (key) => (depth < (key === name ? Number(isNested) : 2) ? objectOf(depth + 1) : random.int(0, 999));
    const members = names.map((key) => `"${key}"${random.pick([":", ":", ":", " :", ": "])}${textOf(key)}`);
    return `{${[...(depth === 0 ? padding : []), ...members]}}`;
  };
  const lines = times(random.int(2, 20), () => objectOf(0));
  const [start, end] = placeText(arena, lines.join("\n"));
  const rows = allRows(random, arena, 1, start, (at, ...table) => kernels.findJsonRows(root, 1, at, end, ...table));
  assert.deepEqual(
    rows.map(({ fields: [[span, kind]] }) => (kind === ABSENT ? undefined : Number(span))),
    lines.map((line) => JSON.parse(line)[name]).map((value) => (isNested ? value?.[name] : value)),
  );
});

const VALUE = ROW_BYTES + FIELD_BYTES;
const CONVERTED_ROW_BYTES = VALUE + VALUE_BYTES;

/** A table of one column. The fields lie side by side, so that one which is read too far meets the next. */
function convertedTable(arena, texts, to, optional) {
  let [at] = placeText(arena, texts.join(""));
  const table = arena.allocate(texts.length * CONVERTED_ROW_BYTES);
  for (const [i, { length }] of texts.entries()) {
    heap.words.set([at, at + length, 1, 0, at, at + length, UNQUOTED], (table + i * CONVERTED_ROW_BYTES) >> 2);
    at += length;
  }
  const conversion = placeWords(arena, [to, ROW_BYTES, VALUE, Number(optional), 1, 0x2e, 0]);
  const empty = kernels.convertColumn(conversion, table, CONVERTED_ROW_BYTES, texts.length);
  assert.equal(empty, optional ? texts.filter((text) => text === "").length : 0);
  return table;
}

function numberText(random) {
  const digits = () => random.bytes(random.int(1, random.pick([3, 10, 16])), "0123456789");
  return random.pick(["", "-"]) + digits() + random.pick(["", `.${digits()}`]);
}

function dateText(random) {
  const two = (most) => `${random.pick([random.int(0, most), most - random.int(0, 4)])}`.padStart(2, "0");
  const day = `${two(99)}${random.pick(["00", two(99)])}-${random.pick(["02", two(13)])}-${two(32)}`;
  const fraction = random.pick(["", `.${random.bytes(random.int(1, 4), "0159")}`]);
  const zone = random.pick(["", "Z", `${random.pick("+-")}${two(24)}:${two(60)}`]);
  return random.oneIn(4) ? day : `${day}${random.pick("T ")}${two(24)}:${two(60)}:${two(60)}${fraction}${zone}`;
}

function dateModel(text) {
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ]((?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,3})?)(Z|[+-]\d\d:\d\d)?)?$/.exec(text);
  if (!match || text.startsWith("0000") || new Date(match[1]).toJSON()?.slice(0, 10) !== match[1]) return Number.NaN;
  return Date.parse(`${match[1]}T${match[2] ?? "00:00"}${match[3] ?? "Z"}`);
}

const numberModel = (pattern, most) => (text) =>
  pattern.test(text) && text.replace("-", "").length <= 15 && Math.abs(text) <= most ? Number(text) + 0 : Number.NaN;

const CONVERSIONS = [
  [layout.AS_INT, numberText, numberModel(/^-?\d+$/, 2 ** 31 - 1)],
  [layout.AS_LONG, numberText, numberModel(/^-?\d+$/, Infinity)],
  [layout.AS_NUMBER, numberText, numberModel(/^-?\d+(\.\d+)?$/, Infinity)],
  [layout.AS_DATE, dateText, dateModel],
];

property("convertColumn reads the usual numbers and dates, and nothing else", 600, (random, arena) => {
  const [to, spell, model] = random.pick(CONVERSIONS);
  const optional = random.oneIn(2);
  const texts = times(random.int(1, 40), () => {
    const text = spell(random);
    const at = random.int(0, text.length);
    return random.pick([
      text,
      text,
      text.slice(0, at),
      text.slice(0, at) + random.pick(ALL_BYTES) + text.slice(at + 1),
    ]);
  });
  const table = convertedTable(arena, texts, to, optional);
  for (const [i, text] of texts.entries()) {
    const row = table + i * CONVERTED_ROW_BYTES;
    const expected = text === "" && optional ? -Infinity : model(text);
    assert.deepEqual([text, heap.view.getFloat64(row + VALUE, true)], [text, expected]);
    assert.equal(wordsAt(row, 4)[3], Number.isNaN(expected) ? layout.HAS_NAN : 0);
  }
});

property("convertColumn reads any number of digits on either side of the point", 16 * 16, (random, arena, index) => {
  const [whole, places] = [index % 16, (index >> 4) % 16];
  const texts = ["9", "0", "09", "0123456789"].flatMap((digits) => {
    const text = random.bytes(whole, digits) + (places > 0 ? `.${random.bytes(places, digits)}` : "");
    return [text, `-${text}`];
  });
  const table = convertedTable(arena, texts, layout.AS_NUMBER, false);
  assert.deepEqual(
    texts.map((_, i) => heap.view.getFloat64(table + i * CONVERTED_ROW_BYTES + VALUE, true)),
    texts.map(numberModel(/^-?\d+(\.\d+)?$/, Infinity)),
  );
});

/** The pairs that the kernel makes of a converted table, and the rows that it says it took. */
function pairsFrom(arena, texts, table, keyStep, cellSteps) {
  const words = [keyStep, ROW_BYTES, VALUE, ...cellSteps.flatMap(([step, code]) => [step, code, VALUE])];
  const steps = placeWords(arena, words);
  const out = arena.allocate(texts.join("").length + texts.length * (1 + cellSteps.length) * layout.CELL_BYTES);
  const batch = arena.batch();
  const rest = [steps, steps + layout.STEP_BYTES, steps + 4 * words.length, out, batch.address];
  batch.count = kernels.makePairs(table, CONVERTED_ROW_BYTES, texts.length, ...rest);
  const taken = texts.filter((_, i) => wordsAt(table + i * CONVERTED_ROW_BYTES, 4)[3] === layout.TAKEN);
  return { pairs: pairsOf(batch), taken };
}

property("makePairs writes the keys of labels as t.label does", 400, (random, arena, index) => {
  const alphabets = ["0123456789", "01.e+-", "ab", "a \0", "aéЖ東\u0301\u00a0\u3000\u212b"];
  const labels = times(random.int(1, 30), () => {
    const alphabet = random.pick(alphabets);
    return times(random.pick([index % 40, random.int(0, 5)]), () => random.pick(alphabet)).join("");
  });
  const texts = labels.map(latin1);
  const table = convertedTable(arena, texts, layout.AS_LABEL, true);
  const { pairs, taken } = pairsFrom(arena, texts, table, layout.KEY_LABEL, [[layout.CELL_ONE, layout.SUM]]);
  const pairOf = (text) => {
    const out = new ByteWriter();
    t.label.writeKey(labels[texts.indexOf(text)].trim().normalize(), out);
    return [out.contents().toString("latin1"), bytesOfRow([1])];
  };
  assert.deepEqual(pairs, taken.map(pairOf));
  for (const text of texts) assert(taken.includes(text) || !/^([ab]*|[1-9]\d{0,14})$/.test(text), `${text} was left`);
});

property(
  "makePairs cuts a decimal into ones and billionths, and gives an empty cell no weight",
  400,
  (random, arena) => {
    const texts = times(random.int(1, 40), () => (random.oneIn(8) ? "" : numberText(random)));
    const table = convertedTable(arena, texts, layout.AS_NUMBER, true);
    const { CELL_BILLIONTHS, CELL_ONES, CELL_PRESENT, CELL_VALUE, MAX, MIN, SUM } = layout;
    const sums = [CELL_ONES, CELL_BILLIONTHS, CELL_PRESENT].map((step) => [step, SUM]);
    const steps = [...sums, [CELL_VALUE, MIN], [CELL_VALUE, MAX]];
    const { pairs, taken } = pairsFrom(arena, texts, table, layout.KEY_ENDED_TEXT, steps);
    assert.deepEqual(
      taken,
      texts.filter((text) => text.replace("-", "").length <= 15 && !/\.\d{10}/.test(text)),
    );
    const cellsOf = (text) => {
      const [ones, fraction = ""] = text.split(".");
      const billionths = Number(fraction.padEnd(9, "0")) * (text.startsWith("-") ? -1 : 1);
      return text === "" ? [0, 0, 0, Infinity, -Infinity] : [Number(ones), billionths, 1, Number(text), Number(text)];
    };
    const unsigned = (cells) => cells.map((cell) => cell + 0);
    assert.deepEqual(
      pairs.map(([key, cells]) => [key, unsigned(rowOf(cells))]),
      taken.map((text) => [`${text}\0\0`, unsigned(cellsOf(text))]),
    );
  },
);

/** What printPairs makes of one pair, or nothing if it leaves it to its caller. */
function printedPair(arena, instructions, key, cells) {
  const program = placeWords(arena, [...instructions, layout.PRINT_END]);
  const batch = arena.batch([[key, bytesOfRow(cells)]]);
  const out = arena.allocate(key.length + 32);
  const next = kernels.printPairs(batch.address, 0, 1, 0, false, program, out, out + key.length);
  return next === 1 ? read(out, heap.result(0)) : undefined;
}

property("printPairs prints decimals, and sums whose parts have any signs", 1500, (random, arena) => {
  const [ones, billionths] = [random.integer(true), random.integer(true) * random.pick([1, 1, 0])];
  const units = BigInt(ones) * 10n ** 9n + BigInt(billionths);
  const digits = `${units < 0n ? -units : units}`.padStart(10, "0");
  const sum = `${units < 0n ? "-" : ""}${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/\.?0*$/, "");
  assert.equal(printedPair(arena, [layout.PRINT_DECIMAL_SUM, 0], "", [ones, billionths]), sum);

  const number = random.pick([Number(numberText(random)), Number(numberText(random)), Infinity, 1e300, 1e-7]);
  const text = printedPair(arena, [layout.PRINT_DECIMAL, 0], "", [number]);
  if (text !== undefined || /^-?\d{1,9}(\.\d{1,6})?$/.test(`${number}`)) assert.equal(text, `${number}`);
});

property("printPairs prints the labels of a key, unless they need JavaScript", 600, (random, arena, index) => {
  const labels = times(2, () =>
    random.bytes(random.pick([index % 70, random.int(0, 4)]), random.pick(["ab", "0123456789", "01.-", "a\t\\\0"])),
  );
  const out = new ByteWriter();
  for (const label of labels) t.label.writeKey(label, out);
  const label = [layout.PRINT_LABEL, 0x0a0d09];
  const text = printedPair(arena, [...label, layout.PRINT_BYTE, 9, ...label], out.contents().toString("latin1"), []);
  const arePlain = labels.every((each) => /^([ab]*|[1-9]\d{0,19})$/.test(each));
  if (text !== undefined || arePlain) assert.equal(text, labels.map((each) => printed(t.label, each)).join("\t"));
});
