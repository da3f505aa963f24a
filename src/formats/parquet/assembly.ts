// Puts rows together from the entries of their columns, as the Dremel paper describes.
import type { SchemaTree } from "hyparquet";
import { MAX_NESTING, objectReader } from "../binary-tables/cells.ts";
import { ANY_MEMBERS, type Outline, type Row, type RowRequest } from "../binary-tables/table.ts";
import { cellText } from "../fields/cells.ts";
import { ColumnCursor } from "./column-cursor.ts";
import { annotationOf, conversionOf } from "./logical-types.ts";
import type { Leaf } from "./pages.ts";
import { damaged, unsupported } from "./source.ts";

type Reader = () => unknown;

/** The levels of a field, and its name for a job, which leaves out the inner groups of lists and maps. */
interface Place {
  readonly definition: number;
  readonly repetition: number;
  readonly name: string;
  /** Whether it lies in a list or a map, which are read whole. */
  readonly whole: boolean;
}

export interface Column extends Leaf {
  readonly path: readonly string[];
  readonly cursor: ColumnCursor;
}

const isRepeated = ({ element }: SchemaTree): boolean => element.repetition_type === "REPEATED";

function kindOf({ element, children }: SchemaTree): "leaf" | "list" | "map" | "struct" {
  if (children.length === 0) return "leaf";
  const annotation = annotationOf(element);
  if (children.length > 1 || !isRepeated(children[0]!)) return "struct";
  if (annotation === "LIST") return "list";
  return annotation.startsWith("MAP") && [1, 2].includes(children[0]!.children.length) ? "map" : "struct";
}

export function outlineOf({ children }: SchemaTree): Outline {
  const memberOf = (node: SchemaTree): unknown => {
    if (kindOf(node) === "struct" && !isRepeated(node)) return outlineOf(node);
    return node.children.length > 0 || annotationOf(node.element) === "JSON" ? ANY_MEMBERS : null;
  };
  return Object.fromEntries(children.map((child) => [child.element.name, memberOf(child)]));
}

export class RowAssembly {
  /** Those that must be read. */
  readonly columns: Column[] = [];
  readonly read: () => Row;

  constructor(
    root: SchemaTree,
    readonly request: RowRequest,
  ) {
    const row = this.#struct(root, { definition: 0, repetition: 0, name: "", whole: false });
    const repeated = this.columns.filter(({ maxRepetition }) => maxRepetition > 0);
    this.read = () => {
      const cells = row() as Row;
      for (const { cursor } of repeated) if (cursor.repetition !== 0) throw cursor.misfit();
      return cells;
    };
  }

  /** Adds the nulls or the repeats of a field to the reader of its content. */
  #field(node: SchemaTree, outer: Place, contentOf = (place: Place): Reader => this.#content(node, place)): Reader {
    if (node.path.length > MAX_NESTING) throw unsupported(`more than ${MAX_NESTING} levels of nesting`);
    if (node.element.repetition_type === "REQUIRED") return contentOf(outer);
    const repeats = isRepeated(node);
    const repetition = outer.repetition + Number(repeats);
    const from = this.columns.length;
    const content = contentOf({
      ...outer,
      definition: outer.definition + 1,
      repetition,
      whole: outer.whole || repeats,
    });
    const cursors = this.columns.slice(from).map(({ cursor }) => cursor);
    const [first] = cursors;
    if (!first) return () => null;
    return () => {
      if (first.definition <= outer.definition) {
        for (const cursor of cursors) cursor.skip(outer.definition);
        return repeats ? [] : null;
      }
      if (!repeats) return content();
      const items = [content()];
      while (first.repetition === repetition) items.push(content());
      return items;
    };
  }

  #content(node: SchemaTree, place: Place): Reader {
    if (annotationOf(node.element) === "VARIANT")
      throw unsupported(`the type VARIANT in ${JSON.stringify(place.name)}`);
    const kind = kindOf(node);
    if (kind === "leaf") return this.#leaf(node, place);
    if (kind === "struct") return this.#struct(node, place);
    const inner = node.children[0]!;
    const parts = (within: Place): Reader[] => inner.children.map((child) => this.#field(child, within));
    if (kind === "map") {
      const entries = this.#field(inner, place, (within) => {
        const [key, value] = parts(within);
        return () => [cellText(key!()), value?.() ?? null];
      });
      return () => Object.fromEntries(entries() as [string, unknown][]);
    }
    // In the lists of older writers, the repeated field is itself the item.
    const isItem =
      inner.children.length !== 1 ||
      isRepeated(inner.children[0]!) ||
      ["array", `${node.element.name}_tuple`].includes(inner.element.name);
    return isItem ? this.#field(inner, place) : this.#field(inner, place, (within) => parts(within)[0]!);
  }

  #struct({ children, path }: SchemaTree, place: Place): Reader {
    const seen = new Set<string>();
    const members = children.flatMap((child) => {
      const own = child.element.name;
      const name = path.length === 0 ? own : `${place.name}.${own}`;
      if (!place.whole && !this.request.needs(name)) return [];
      if (seen.has(own)) throw unsupported(`two columns named ${JSON.stringify(name)}`);
      seen.add(own);
      return [[own, this.#field(child, { ...place, name })] as const];
    });
    return objectReader(members);
  }

  #leaf({ element, path }: SchemaTree, { name, definition, repetition }: Place): Reader {
    if (!element.type) throw damaged(`the column ${JSON.stringify(name)} has no type`);
    const cursor = new ColumnCursor(name, conversionOf(element, this.request.style), this.request.faults);
    this.columns.push({ element, path, cursor, maxDefinition: definition, maxRepetition: repetition });
    return () => cursor.take();
  }
}
