import fc from "fast-check";
import { RecordError, read } from "howdah";
import { expect, test } from "vitest";
import { recordsOf, SEED } from "./reading.ts";

const COMMON = ["\n", "\r", " ", "a", "\xc3\xa9", "\xff", "\0", "\xef\xbb\xbf", '"'];
const XML = ["<a>", "</a>", "<a/>", "<a ", "<b>", "</b>", "<", ">", "/>", "x=", "'", "&", "&lt;", "&#", ";"];
const XML_OTHER = ["<!--", "-->", "<![CDATA[", "]]>", "<?", "?>", "<!DOCTYPE ", "[", "]"];

test.each([
  ["lines", read.lines({ delimiter: "a\na" }), ["", ""], ["a\n"]],
  ["keyValue", read.keyValue(), ["", ""], ["\t"]],
  ["nLines", read.nLines(2), ["", ""], []],
  ["jsonl", read.jsonl(), ["", ""], ["{", "}", "[", "]", ":", ",", "\\", "-", ".", "e", "12345678901234567"]],
  ["csv", read.csv(), ["", ""], [",", ",", ";", "\t", '""', "b", "sep=;"]],
  ["csv under a header", read.csv(), ["x,y\n", ""], [",", ",", '""', "\n"]],
  ["csv under a padded header", read.csv(), ["x, y\n", ""], [",", ", ", '""', "\n"]],
  ["xml", read.xml("a"), ["", ""], [...XML, ...XML_OTHER]],
  ["xml inside a record", read.xml("a"), ["<r><a>", "</a></r>"], [...XML, ...XML_OTHER]],
])(
  "%s ends in the same records, or in a RecordError, however it is cut",
  async (_name, format, [before, after], tokens) => {
    const inputs = fc.string({ unit: fc.constantFrom(...COMMON, ...tokens), maxLength: 24, size: "max" });
    const size = fc.integer({ min: 1, max: 16 });
    const property = fc.asyncProperty(
      inputs,
      size,
      size,
      fc.boolean(),
      async (text, splitSize, chunkSize, seekable) => {
        const outcome = (options) =>
          recordsOf(format, Buffer.from(before + text + after, "latin1"), { skipBad: true, ...options }).catch(
            (error) => {
              if (!(error instanceof RecordError) || error.offset === undefined) throw error;
              return `${error.offset}: ${error.message}`;
            },
          );
        expect(await outcome({ splitSize, chunkSize, seekable })).toEqual(await outcome({}));
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: 1500 });
  },
);
