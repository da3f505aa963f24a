// What a run has finished, written as it goes so that `--resume` can take it over.
//
// Each line is a CRC-32, a space and JSON. The first is the run's identity; each other is [stage, position, result].
// Nothing is synced: a torn line ends the journal, and a saved file is used only if it still has its checksum.
import { crc32 } from "node:zlib";
import { quietly, succeeds, trying } from "../errors.ts";
import { disk, local } from "../storage/local.ts";

/** What is noted of a step, in order. The last holds the step's result, and outlasts the files of the others. */
const STAGES = ["splits", "sample", "map", "ranges", "reduce", "step"] as const;
const TASK_STAGES: readonly string[] = ["sample", "map", "reduce"];

export type Stage = readonly [step: number, name: (typeof STAGES)[number]];

/** Everything that the results depend on. Each key names its part for the user, as in "the job's code". */
export type Identity = Readonly<Record<string, unknown>>;

function lineOf(value: unknown): string {
  const json = JSON.stringify(value);
  return `${crc32(json)} ${json}\n`;
}

function parseLine(line: string): unknown {
  const value: unknown = quietly(() => JSON.parse(line.slice(line.indexOf(" ") + 1)));
  return value !== undefined && lineOf(value) === line ? value : undefined;
}

function numberOf([step, name]: Stage): number {
  return step * STAGES.length + STAGES.indexOf(name);
}

export class Journal {
  /** How many finished tasks an earlier run had noted. */
  recalledTasks = 0;
  /** Results by stage, then position. */
  readonly #stages: Map<number, unknown>[] = [];

  private constructor(readonly path: string) {}

  static begin(path: string, identity: Identity): Journal {
    const journal = new Journal(path);
    journal.#write(identity);
    return journal;
  }

  /** The journal at `path`; or, if it is not that of a run with this identity, why not. */
  static resume(path: string, identity: Identity): Journal | string {
    const lines =
      quietly(() =>
        disk
          .readFile(path)
          .toString()
          .split(/(?<=\n)/),
      ) ?? [];
    const earlier = parseLine(lines[0] ?? "") as Identity | undefined;
    if (!earlier) return "the earlier run's journal cannot be read";
    const changed = Object.keys(identity).find(
      (part) => JSON.stringify(identity[part]) !== JSON.stringify(earlier[part]),
    );
    if (changed) return `there has been a change in ${changed}`;
    const journal = new Journal(path);
    let size = Buffer.byteLength(lines[0]!);
    for (const line of lines.slice(1)) {
      const entry = parseLine(line) as [number, number, unknown] | undefined;
      if (!entry) break;
      journal.#remember(...entry);
      size += Buffer.byteLength(line);
    }
    journal.recalledTasks = journal.finishedTasks;
    return succeeds(() => disk.truncate(path, size)) ? journal : "the earlier run's journal cannot be written";
  }

  /** How many tasks a later run could take over. */
  get finishedTasks(): number {
    const stages = this.#stages.filter((_, number) => TASK_STAGES.includes(STAGES[number % STAGES.length]!));
    return stages.reduce((count, { size }) => count + size, 0);
  }

  /** Later stages were made from this one as it was. A task that ran again may have given something else. */
  #remember(stage: number, position: number, result: unknown): void {
    this.#stages.splice(stage + 1);
    this.#stages[stage] = (this.#stages[stage] ?? new Map()).set(position, result);
  }

  #write(value: unknown): void {
    trying("write beside the output", () => local.write(this.path, lineOf(value)));
  }

  note(stage: Stage, position: number, result: unknown): void {
    this.#write([numberOf(stage), position, result]);
    // This run has the result already, and a sample is large.
    this.#remember(numberOf(stage), position, undefined);
  }

  /** What an earlier run noted. */
  recall<T>(stage: Stage, position: number): T | undefined {
    return this.#stages[numberOf(stage)]?.get(position) as T | undefined;
  }
}
