// Input files, made once for each size. Delete .cache/bench/inputs after changing how one is made.
import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Command, execute } from "./commands.ts";
import { events, type Lines, serverLog, tera, users, words } from "./distributions.ts";
import { CACHE, inProject } from "./settings.ts";

export const MiB = 2 ** 20;
export const SIX_LINES = inProject("examples/data/product-words.txt");

export interface Input {
  readonly path: string;
  readonly bytes: number;
}

/** How much to write at full scale, and what goes round the lines. */
type Extent = ({ bytes: number; lines?: never } | { lines: number; bytes?: never }) & { head?: string; foot?: string };

export class Inputs {
  readonly #scale: number;

  constructor(scale: number) {
    this.#scale = scale;
  }

  words(mebibytes: number): Input {
    return this.generate("words.txt", { bytes: mebibytes * MiB }, words);
  }

  tera(mebibytes: number): Input {
    return this.generate("tera.txt", { bytes: mebibytes * MiB }, tera);
  }

  serverLog(megabytes: number): Input {
    return this.generate("access.log", { bytes: megabytes * 1e6 }, serverLog);
  }

  events(mebibytes: number): Input {
    return this.generate("events.jsonl", { bytes: mebibytes * MiB }, events);
  }

  users(mebibytes: number): Input {
    return this.generate("users.csv", { bytes: mebibytes * MiB, head: "user,name,country\n" }, users);
  }

  generate(name: string, extent: Extent, start: () => Lines): Input {
    const bytes = Math.ceil((extent.bytes ?? Infinity) * this.#scale);
    const lines = Math.ceil((extent.lines ?? Infinity) * this.#scale);
    return cached(join(CACHE, "inputs", extent.bytes ? `${bytes}-bytes` : `${lines}-lines`, name), (draft) => {
      const lineOf = start();
      let batch = extent.head ?? "";
      for (let id = 0, written = 0; id < lines && written < bytes; id++) {
        const line = `${lineOf(id)}\n`;
        written += Buffer.byteLength(line);
        batch += line;
        if (batch.length < MiB) continue;
        appendFileSync(draft, batch);
        batch = "";
      }
      appendFileSync(draft, batch + (extent.foot ?? ""));
    });
  }
}

/** A file made from `source` by a command. Its MB/s count the source's bytes, as is usual for a codec. */
export function derive(source: Input, suffix: string, command: (from: string, to: string) => Command): Input {
  return { ...cached(source.path + suffix, (draft) => execute(command(source.path, draft))), bytes: source.bytes };
}

/** Made under another name, so that a run that is stopped leaves nothing half done for the next. */
export function cached(path: string, make: (draft: string) => unknown): Input {
  if (!existsSync(path)) {
    const draft = `${path}-draft`;
    mkdirSync(dirname(path), { recursive: true });
    rmSync(draft, { recursive: true, force: true });
    make(draft);
    renameSync(draft, path);
  }
  return { path, bytes: statSync(path).size };
}
