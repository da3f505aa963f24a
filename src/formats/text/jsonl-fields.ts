// JSON Lines with `fields`. kernels/assembly/json.ts finds the members that they name, and parses nothing else.

import type { InputFormat } from "../../job/input-format.ts";
import { Arena } from "../../kernels/heap.ts";
import { ABSENT, ESCAPED, QUOTED } from "../../kernels/layout.ts";
import { placeWords, RowTable } from "../../kernels/row-table.ts";
import { recycleChunk } from "../../storage/chunks.ts";
import type { Converter, SettledLeaf } from "../fields/converter.ts";
import type { FieldOptions } from "../fields/fields.ts";
import { TypedRows } from "../fields/typed-rows.ts";
import { type TableFormat, withFields } from "../fields/with-fields.ts";
import { NO_RECORD } from "./framing.ts";
import { parseExactJson } from "./json-parser.ts";
import { endOfShare, lineBlocks, shareOf } from "./line-blocks.ts";
import { plainLines } from "./lines.ts";
import { RowScanner, ScannedBatch } from "./row-scanner.ts";

/** A wanted member of an object. */
interface Member {
  field: number;
  exact: boolean;
  readonly children: Map<string, Member>;
}

const newMember = (): Member => ({ field: -1, exact: true, children: new Map() });

/** A dot in a name may lead into an object or be part of a member's name, so each way is in the tree. */
function addMembers(parent: Member, name: string, field: number, exact: boolean): void {
  const childNamed = (own: string): Member => {
    const child = parent.children.get(own) ?? newMember();
    parent.children.set(own, child);
    child.exact &&= exact;
    return child;
  };
  childNamed(name).field = field;
  const dot = name.indexOf(".");
  if (dot >= 0) addMembers(childNamed(name.slice(0, dot)), name.slice(dot + 1), field, exact);
}

/** A member as the kernel takes it. */
function wordsOf(arena: Arena, name: string, { field, exact, children }: Member): number[] {
  const words = [...children].flatMap(([own, child]) => wordsOf(arena, own, child));
  const start = placeWords(arena, words);
  const bytes = Buffer.from(name);
  return [arena.place(bytes), bytes.length, field, Number(exact), start, start + 4 * words.length];
}

class JsonScanner extends RowScanner {
  readonly columns: readonly string[];
  readonly #root: number;

  constructor(arena: Arena, limit: number, leaves: readonly SettledLeaf[]) {
    const columns = [...new Set(leaves.map(({ column }) => column))];
    super(arena, new RowTable(arena, columns.length, leaves.length), limit);
    const root = newMember();
    for (const { column, exact } of leaves) {
      // Names match in either Unicode form, and the kernel compares bytes.
      const forms = exact ? [] : [column.normalize("NFC"), column.normalize("NFD")];
      for (const form of new Set([column, ...forms])) addMembers(root, form, columns.indexOf(column), exact);
    }
    this.columns = columns;
    this.#root = placeWords(arena, wordsOf(arena, "", root));
  }

  protected find(): number {
    const { width, address, rowBytes, capacity } = this.rows;
    return this.heap.kernels.findJsonRows(this.#root, width, this.at, this.end, address, rowBytes, capacity);
  }

  cell(field: number): unknown {
    const kind = this.rows.kind(field);
    if (kind === ABSENT) return null;
    const text = this.decode(field);
    return kind === QUOTED ? text : kind === ESCAPED ? JSON.parse(`"${text}"`) : parseExactJson(text, 0);
  }

  recordOf(row: number): unknown {
    // `trim` also takes the byte order marks of files that were joined.
    const json = this.textOf(row).trim();
    return json === "" ? NO_RECORD : parseExactJson(json, this.offsetOf(row));
  }
}

export function scannedLines(converter?: Converter): InputFormat<number, unknown> {
  return {
    textual: true,
    async *read(file, split, conf) {
      const rules = plainLines(conf);
      const share = shareOf(file, split, rules.ending);
      const arena = new Arena();
      try {
        const scanner = new JsonScanner(arena, rules.limit, converter?.leaves ?? []);
        const recordOf = (row: number): unknown => scanner.recordOf(row);
        const fieldOf = ({ column }: SettledLeaf): number => scanner.columns.indexOf(column);
        const typed =
          converter &&
          new TypedRows(arena, scanner, converter, { fieldOf, cellOf: (field) => scanner.cell(field), recordOf });
        for await (const block of lineBlocks(share, rules)) {
          scanner.append(block.bytes.subarray(0, endOfShare(block, share.lastOffset, rules.ending)), block.offset);
          recycleChunk(block.bytes);
          yield typed?.batch() ?? new ScannedBatch(scanner, recordOf);
        }
      } finally {
        arena.release();
      }
    },
  };
}

export function jsonlWithFields(options: FieldOptions): TableFormat<unknown> {
  return withFields(options, { format: scannedLines(), scanned: scannedLines });
}
