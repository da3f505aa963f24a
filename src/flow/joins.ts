// Joins, by a shuffle or with a small right side that every task holds, and `cross`.
import { Pairing, type PairingKind } from "../joins/pairing.ts";
import { type Tagged, taggedType } from "../joins/tagging.ts";
import { ByteWriter } from "../types/byte-writer.ts";
import { Decimal } from "../types/decimal.ts";
import { anyValue } from "../types/dynamic.ts";
import { anyKey } from "../types/dynamic-keys.ts";
import { type Holding, hold } from "./held.ts";
import type { Node, Shuffle, Transform } from "./nodes.ts";
import { type Call, failed } from "./operation.ts";
import type { KeyOf } from "./shuffles.ts";

export interface Join {
  readonly operation: Call;
  readonly kind: PairingKind;
  readonly keys: readonly [left: KeyOf, right: KeyOf];
}

const keepsLeftOnly = (kind: PairingKind): boolean => kind === "semi" || kind === "anti";

/** As in SQL, such a key matches nothing. */
function holdsNull(key: unknown): boolean {
  if (typeof key !== "object") return false;
  return key === null || (!(key instanceof Uint8Array) && Object.values(key).some(holdsNull));
}

export function joining({ operation, kind, keys }: Join): Shuffle {
  return {
    operation,
    key: anyKey,
    value: taggedType(anyValue, anyValue),
    emitter(emit, parent) {
      const keyOf = keys[parent]!;
      const isLeft = parent === 0;
      const keepsUnmatched = kind === "full" || (isLeft && (kind === "left" || kind === "anti"));
      const isWanted = isLeft || !keepsLeftOnly(kind);
      return (record) => {
        const key = keyOf(record);
        if (keepsUnmatched || !holdsNull(key)) emit(key, { isLeft, value: isWanted ? record : null });
      };
    },
    reducer:
      (next, { ctx }) =>
      (key, values: Iterable<Tagged>) => {
        const pairs = new Pairing(kind, anyValue, anyValue, values, ctx, !holdsNull(key));
        while (pairs.next()) next(keepsLeftOnly(kind) ? pairs.left : [pairs.left, pairs.right]);
      },
  };
}

const MAX_INDEX = 2 ** 21;

const isIndex = (id: unknown): id is number => typeof id === "number" && (id & (MAX_INDEX - 1)) === id;

/** The right records by their keys. Most keys have one, which needs no list. */
class Table {
  /** Ids are most often small integers, and an array finds one in a third of the time. */
  readonly #ofIndexes: unknown[] = [];
  readonly #ofStrings = new Map<unknown, unknown>();
  /** Numbers as they are, and any other key as its bytes in a string. */
  readonly #ofOthers = new Map<unknown, unknown>();
  readonly #bytes = new ByteWriter();

  add(key: unknown, record: unknown): void {
    const known = this.get(key);
    if (known instanceof Several) return void known.records.push(record);
    const entry = known === undefined ? record : new Several([known, record]);
    const id = typeof key === "string" ? undefined : this.#idOf(key);
    if (isIndex(id)) {
      while (this.#ofIndexes.length <= id) this.#ofIndexes.push(undefined);
      this.#ofIndexes[id] = entry;
    } else {
      (id === undefined ? this.#ofStrings : this.#ofOthers).set(id ?? key, entry);
    }
  }

  get(key: unknown): unknown {
    if (typeof key === "string") return this.#ofStrings.get(key);
    const id = this.#idOf(key);
    return isIndex(id) ? this.#ofIndexes[id] : this.#ofOthers.get(id);
  }

  #idOf(key: unknown): unknown {
    const number =
      typeof key === "number" ? key : typeof key === "bigint" ? Number(key) : key instanceof Decimal && key.value;
    if (typeof number === "number" && Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number;
    this.#bytes.length = 0;
    anyKey.writeKey(key, this.#bytes);
    return this.#bytes.bytes.toString("latin1", 0, this.#bytes.length);
  }
}

class Several {
  constructor(readonly records: unknown[]) {}
}

export function broadcasting({ operation, kind, keys: [leftKey, rightKey] }: Join, side: Node): Transform {
  const holding: Holding<Table> = {
    operation,
    side,
    advice: "Leave out broadcast, and a shuffle takes any size",
    create: () => new Table(),
    add(table, record) {
      try {
        const key = rightKey(record);
        if (!holdsNull(key)) table.add(key, keepsLeftOnly(kind) ? null : record);
      } catch (error) {
        throw failed(operation, error, record);
      }
    },
  };
  return {
    operation,
    side,
    async open(next, scope) {
      const table = await hold(holding, scope);
      return (record) => {
        try {
          const found = table.get(leftKey(record));
          if (keepsLeftOnly(kind)) {
            if ((found !== undefined) === (kind === "semi")) next(record);
          } else if (found instanceof Several) {
            for (const right of found.records) next([record, right]);
          } else if (found !== undefined || kind === "left") {
            next([record, found ?? null]);
          }
        } catch (error) {
          throw failed(operation, error, record);
        }
      };
    },
  };
}

export function crossing(operation: Call, side: Node): Transform {
  const holding: Holding<unknown[]> = {
    operation,
    side,
    advice: "Give cross the smaller dataset, or join the two by a key",
    create: () => [],
    add: (records, record) => void records.push(record),
  };
  return {
    operation,
    side,
    async open(next, scope) {
      const others = await hold(holding, scope);
      return (record) => {
        for (let i = 0; i < others.length; i++) next([record, others[i]]);
      };
    },
  };
}
