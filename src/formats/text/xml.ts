import { UsageError } from "../../errors.ts";
import type { Configuration } from "../../job/configuration.ts";
import type { InputFormat } from "../../job/input-format.ts";
import { recordLimit } from "../record-limit.ts";
import { FramedBatch, framedBlocks, framedSplits } from "./framing.ts";
import { textRange } from "./text-range.ts";
import { ElementParser, type XmlElement } from "./xml-element.ts";
import { type Surroundings, XmlFramer } from "./xml-framer.ts";

const ENTITY_PREFIX = "howdah.xml.entity.";

export interface XmlOptions {
  /** The name of the elements that are records, with any prefix. */
  readonly element: string;
  /** The text of entities beyond XML's five, by name. Those that a DTD declares are not read. */
  readonly entities?: Readonly<Record<string, string>>;
}

/** Each element of a name, at any depth, with its byte offset. */
export function xml(given: string | XmlOptions): InputFormat<number, XmlElement> {
  const options: Partial<XmlOptions> = typeof given === "string" ? { element: given } : { ...given };

  function elementOf(conf: Configuration): string {
    const element = conf.get("howdah.xml.element") ?? options.element;
    if (element && !/[\s<>/]/.test(element)) return element;
    throw new UsageError('read.xml needs the bare name of an element, as in read.xml("row")');
  }

  const format: InputFormat<number, XmlElement, Surroundings> = {
    textual: true,
    splits(file, proposed, conf) {
      const framer = new XmlFramer(elementOf(conf), true);
      const detail = () => structuredClone(framer.surroundings);
      return framedSplits(file, proposed, { from: 0, framer, limit: recordLimit(conf), detail });
    },
    async *read(file, { start, end, detail }, conf) {
      const limit = recordLimit(conf);
      const framer = new XmlFramer(elementOf(conf), end >= file.size, detail);
      const entities = { ...options.entities, ...entitiesIn(conf) };
      for await (const block of framedBlocks(textRange(file, start, end), start, framer, limit)) {
        const parser = new ElementParser(entities, framer.surroundings.defaults);
        yield new FramedBatch(block, limit, (text, offset) => parser.parse(text, offset));
      }
    },
  };
  return format;
}

function entitiesIn(conf: Configuration): Record<string, string> {
  const settings = Object.entries(conf.settings()).filter(([key]) => key.startsWith(ENTITY_PREFIX));
  return Object.fromEntries(settings.map(([key, text]) => [key.slice(ENTITY_PREFIX.length), text]));
}
