// What fixtures/sequence-files/types-v1.seq holds.
import { t } from "howdah";
import { FileOffset, fileOffset } from "./support.ts";

const SCALARS = {
  text: "Straße",
  rawText: Uint8Array.of(0xe9),
  bytes: Uint8Array.of(0, 255),
  boolean: true,
  null: null,
  int: -1,
  vint: 300,
  long: 2 ** 40,
  vlong: -(2 ** 40),
  bigint: 2n ** 62n,
  float: 1.5,
  double: -0,
  date: new Date("2011-03-13T02:30:00Z"),
};

export const EVERY_TYPE = [
  t.desc(t.date),
  t.struct({
    scalars: t.struct(Object.fromEntries(Object.keys(SCALARS).map((kind) => [kind, t[kind]]))),
    list: t.list(t.optional(t.desc(t.int))),
    json: t.json(),
    custom: fileOffset,
  }),
];

export const EVERY_TYPE_RECORDS = [
  [
    new Date(0),
    { scalars: SCALARS, list: [1, null], json: { b: [1.5, null], a: "x" }, custom: new FileOffset("a", 1n) },
  ],
  [new Date(-1), { scalars: SCALARS, list: [], json: null, custom: new FileOffset() }],
];
