// Gives any format whose records have named cells the option `fields`.

import type { Configuration } from "../../job/configuration.ts";
import type { CounterOf } from "../../job/counters.ts";
import type { Batch, InputFile, InputFormat, Split } from "../../job/input-format.ts";
import { Converter, type SettledLeaf } from "./converter.ts";
import { declared, type FieldOptions, fieldSettings } from "./fields.ts";
import type { RecordSource } from "./record-source.ts";
import { type Finding, Survey } from "./survey.ts";

/** A format with `fields`. */
export interface TableFormat<Row> extends InputFormat<number, Row> {
  /** For each field of numbers or dates, what its first value in a file is: "date", "%", a currency sign, or "". */
  unitsIn(file: InputFile, conf: Configuration): Promise<Record<string, string | undefined>>;
}

interface Surveyed<Detail> {
  readonly inner: Detail | undefined;
  readonly findings?: readonly Finding[] | undefined;
}

export function withFields<Detail>(options: FieldOptions, source: RecordSource<Detail>): TableFormat<unknown> {
  const { format, cellsOf = (record) => record, isText = false } = source;
  const { tree, leaves } = declared(options.fields);
  const splitsOf = async (
    file: InputFile,
    proposed: readonly Split<never>[],
    conf: Configuration,
  ): Promise<readonly Split<Detail>[]> => (await format.splits?.(file, proposed, conf)) ?? proposed;
  const survey = (
    file: InputFile,
    splits: readonly Split<Detail>[],
    conf: Configuration,
    thorough?: boolean,
  ): Promise<Finding[]> => new Survey(source, leaves, fieldSettings(options, conf), file, thorough).run(splits, conf);
  const wholeOf = (file: InputFile): Split<never>[] => [{ start: 0, end: file.seekable ? file.size : Infinity }];

  const table: InputFormat<number, unknown, Surveyed<Detail>> & TableFormat<unknown> = {
    textual: format.textual,
    async unitsIn(file, conf) {
      const findings = await survey(file, await splitsOf(file, wholeOf(file), conf), conf, true);
      return Object.fromEntries(leaves.map(({ path }, i) => [path.join("."), findings[i]!.unit]));
    },
    async splits(file: InputFile, proposed: readonly Split<never>[], conf: Configuration) {
      const splits = await splitsOf(file, proposed, conf);
      // A file of one split is surveyed by its task, so that many small files are not all read by one thread.
      const findings = splits.length > 1 ? await survey(file, splits, conf) : undefined;
      return splits.map((split) => ({ ...split, detail: { inner: split.detail, findings } }));
    },
    async *read(file: InputFile, { start, end, detail }: Split, conf: Configuration, counter?: CounterOf) {
      const { inner, findings } = (detail ?? {}) as Surveyed<Detail>;
      const split = { start, end, detail: inner };
      const settings = fieldSettings(options, conf);
      const doubtsPoint = !settings.decimal && (source.doubtsPoint?.(inner!) ?? false);
      const settled = (findings ?? (await survey(file, [split], conf))).map(
        (finding, i): SettledLeaf => ({ ...leaves[i]!, ...finding, unit: finding.unit, doubtsPoint, isText }),
      );
      const converter = new Converter(tree, settled, settings, cellsOf, counter);
      if (source.scanned) return yield* source.scanned(converter).read(file, split, conf, counter);
      for await (const records of format.read(file, split, conf, counter)) yield new ConvertedBatch(records, converter);
    },
  };
  return table;
}

export class ConvertedBatch implements Batch<number, unknown> {
  key = 0;
  value: unknown;

  constructor(
    readonly records: Batch<number, unknown>,
    readonly converter: Converter,
  ) {}

  get offset(): number | undefined {
    return this.records.offset;
  }

  next(): boolean {
    const { records } = this;
    if (!records.next()) return false;
    this.key = records.key;
    this.value = this.converter.row(records.value, records.offset);
    return true;
  }
}
