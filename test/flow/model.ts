// What the operations of a flow mean, on arrays and with nothing of Howdah's but the class of Decimals.
import { Decimal } from "howdah";

export class Reversed {
  constructor(key) {
    this.key = key;
  }
}

const isNumeric = (key) => typeof key === "number" || typeof key === "bigint" || key instanceof Decimal;
const KINDS = [
  (key) => key === null,
  (key) => typeof key === "boolean",
  isNumeric,
  (key) => key instanceof Date,
  (key) => typeof key === "string",
  (key) => key instanceof Uint8Array,
  Array.isArray,
  () => true,
];
const kindOf = (key) => KINDS.findIndex((test) => test(key));
const order = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

/** In units of 10^-400. A fraction counts as the decimal that it prints as, and a whole double as just what it is. */
function scaled(number) {
  if (number === Infinity || number === -Infinity) return number;
  const text = `${Number.isInteger(number) ? BigInt(number) : number}`;
  const [, whole, fraction = "", exponent = 0] = /^(-?\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(text);
  return BigInt(whole + fraction) * 10n ** BigInt(400 + Number(exponent) - fraction.length);
}

function compareNumbers(a, b) {
  if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) - Number.isNaN(b);
  return typeof a === "number" && typeof b === "number" ? order(a, b) : order(scaled(a), scaled(b));
}

function compareLists(a, b) {
  for (let i = 0; i < Math.min(a.length, b.length); i++) {
    const result = compareKeys(a[i], b[i]);
    if (result) return result;
  }
  return a.length - b.length;
}

export function compareKeys(a, b) {
  if (a instanceof Reversed) return compareKeys(b.key, a.key);
  if (kindOf(a) !== kindOf(b)) return kindOf(a) - kindOf(b);
  if (isNumeric(a)) return compareNumbers(a, b);
  if (typeof a === "string" || a instanceof Uint8Array) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  if (Array.isArray(a)) return compareLists(a, b);
  if (a === null || typeof a === "boolean" || a instanceof Date) return order(+a, +b);
  const entriesOf = (object) => Object.entries(object).sort(([x], [y]) => compareKeys(x, y));
  return compareLists(entriesOf(a), entriesOf(b));
}

const holdsNull = (key) => key === null || (kindOf(key) >= 6 && Object.values(key).some(holdsNull));
const sorted = (rows, keyOf, direction) =>
  rows.toSorted((a, b) => (direction === "desc" ? -1 : 1) * compareKeys(keyOf(a), keyOf(b)));

/** `[key, rows]` in key order. */
function groupsOf(rows, keyOf) {
  const groups = [];
  for (const row of sorted(rows, keyOf)) {
    if (groups.length === 0 || compareKeys(groups.at(-1)[0], keyOf(row))) groups.push([keyOf(row), []]);
    groups.at(-1)[1].push(row);
  }
  return groups;
}

function pairsOf(kind, lefts, rights, canMatch) {
  const matches = canMatch && lefts.length > 0 ? rights : [];
  if (kind === "semiJoin" || kind === "antiJoin") return matches.length > 0 === (kind === "semiJoin") ? lefts : [];
  if (matches.length > 0) return lefts.flatMap((left) => rights.map((right) => [left, right]));
  return [
    ...(kind === "join" ? [] : lefts.map((left) => [left, null])),
    ...(kind === "fullJoin" ? rights.map((right) => [null, right]) : []),
  ];
}

export const JOINS = ["join", "leftJoin", "fullJoin", "semiJoin", "antiJoin"];

/** An aggregator is a function of all the values, and a job one of all the pairs. */
export function model(rows) {
  const groups = (own) => ({
    count: () => model(own.map(([key, values]) => [key, values.length])),
    aggregate: (fn) => model(own.map(([key, values]) => [key, fn(values)])),
    sortBy: (keyOf, direction) => groups(own.map(([key, values]) => [key, sorted(values, keyOf, direction)])),
    flatMapGroups: (fn) => model(own.flatMap(([key, values]) => [...fn(key, values)])),
  });
  const joining = (kind) => (other, key, otherKey, options) => {
    if (options?.broadcast) {
      const matchesOf = (left) => other.rows.filter((right) => compareKeys(key(left), otherKey(right)) === 0);
      return model(rows.flatMap((left) => pairsOf(kind, [left], matchesOf(left), !holdsNull(key(left)))));
    }
    const both = [...rows.map((row) => [key(row), 0, row]), ...other.rows.map((row) => [otherKey(row), 1, row])];
    return model(
      groupsOf(both, ([own]) => own).flatMap(([own, tagged]) => {
        const sideOf = (side) => tagged.filter((each) => each[1] === side).map((each) => each[2]);
        return pairsOf(kind, sideOf(0), sideOf(1), !holdsNull(own));
      }),
    );
  };
  return {
    rows,
    ...Object.fromEntries(JOINS.map((kind) => [kind, joining(kind)])),
    map: (fn) => model(rows.map(fn)),
    mapAsync: (fn) => model(rows.map(fn)),
    filter: (fn) => model(rows.filter(fn)),
    flatMap: (fn) => model(rows.flatMap((row) => [...fn(row)])),
    batch: () => model(rows.map((row) => [row])),
    groupBy: (keyOf, toValue = (row) => row) =>
      groups(groupsOf(rows, keyOf).map(([key, own]) => [key, own.map(toValue)])),
    cross: (small) => model(rows.flatMap((row) => small.rows.map((other) => [row, other]))),
    union: (other) => model([...rows, ...other.rows]),
    distinct: (keyOf = (row) => row) => model(groupsOf(rows, keyOf).map(([, own]) => own[0])),
    sortBy: (keyOf, direction) => model(sorted(rows, keyOf, direction)),
    top: (count, keyOf) => model(sorted(rows, keyOf, "desc").slice(0, count)),
    take: (count) => model(rows.slice(0, count)),
    sample: (fraction) => model(fraction === 1 ? rows : []),
    count: () => model([rows.length]),
    aggregate: (fn) => model([fn(rows)]),
    toArray: () => model([rows]),
    through: (job) => model(job(rows)),
    iterate(round, { rounds, until }) {
      let previous = this;
      for (let i = 0; i < rounds; i++) {
        const next = round(previous);
        if (until?.(next, previous).rows[0]) return next;
        previous = next;
      }
      if (until) throw new Error("it has not converged");
      return previous;
    },
  };
}
