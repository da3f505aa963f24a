// Drives an input format through its public interface, with any split size and any chunk size.
import { defineJob, RecordError, runInMemory, t } from "howdah";

export const SEED = 20_040_606;

/** The Configuration that a job would get. */
export async function configurationOf(settings) {
  const seen = [];
  const job = defineJob({ key: t.null, value: t.null, map: (_key, _value, ctx) => void seen.push(ctx.conf) });
  await runInMemory(job, [[0, ""]], { conf: settings });
  return seen[0];
}

const DEFAULTS = await configurationOf({});

/** The records of each split, as `[key, value]`. With `skipBad`, a bad record is `[offset, "bad"]`. */
export async function bySplit(format, input, options = {}) {
  const { splitSize = Infinity, chunkSize = 65_536, seekable = true, name = "input", skipBad = false } = options;
  const conf = options.conf ? await configurationOf(options.conf) : DEFAULTS;
  const contents = Buffer.from(input);
  const size = contents.length;
  async function* bytes(from = 0) {
    for (let at = seekable ? from : 0; at < size; at += chunkSize) yield contents.subarray(at, at + chunkSize);
  }
  const file = { name, size, seekable, bytes, text: bytes };
  const proposed = [{ start: 0, end: seekable ? Math.min(splitSize, size) : Infinity }];
  for (let start = proposed[0].end; start < size; start += splitSize) {
    proposed.push({ start, end: Math.min(start + splitSize, size) });
  }
  const result = [];
  for (const split of (await format.splits?.(file, proposed, conf)) ?? proposed) {
    const records = [];
    const sent = { ...split, detail: split.detail && JSON.parse(JSON.stringify(split.detail)) };
    for await (const batch of format.read(file, sent, conf)) {
      for (;;) {
        try {
          if (!batch.next()) break;
          records.push([batch.key, batch.value]);
        } catch (error) {
          if (!skipBad || !(error instanceof RecordError)) throw error;
          records.push([error.offset, "bad"]);
        }
      }
    }
    result.push(records);
  }
  return result;
}

export const recordsOf = async (format, input, options) => (await bySplit(format, input, options)).flat();
export const valuesOf = async (format, input, options) =>
  (await recordsOf(format, input, options)).map(([, value]) => value);

/** 1 up to the length of the input. */
export const everySize = (input) => Array.from({ length: Buffer.byteLength(input) || 1 }, (_, i) => i + 1);
