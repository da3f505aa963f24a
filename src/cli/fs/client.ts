// Hadoop's client, with the settings of one call.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { trying } from "../../errors.ts";
import type { Settings } from "../../job/configuration.ts";
import { findClient } from "../../runners/yarn/client.ts";
import { FileShell, javaEnvironment } from "../../runners/yarn/file-shell.ts";
import { type Listing, list } from "../../runners/yarn/listing.ts";
import { hadoopSettings, IMPATIENCE, writeSiteFile } from "../../runners/yarn/settings.ts";
import type { Call } from "./command.ts";

/** Hadoop's parser of generic options drops "--", after which a path that starts with a dash would be a flag. */
export function asOperand(path: string): string {
  return path.replace(/^-/, "./-");
}

export class Client {
  /** For calls whose output is not the user's to see. */
  readonly shell: FileShell;
  readonly #program = findClient();
  readonly #call: Call;
  readonly #folder: string;
  readonly #settingsFile: string;

  /** `folder` is for scratch files. */
  constructor(call: Call, folder: string) {
    this.#call = call;
    this.#folder = folder;
    this.#settingsFile = this.#writeSettings("settings.xml", {});
    const command = [this.#program, "fs", "-conf", this.#settingsFile];
    this.shell = new FileShell(command, { detached: true, signal: call.signal });
  }

  #writeSettings(name: string, more: Settings): string {
    return writeSiteFile(join(this.#folder, name), { ...IMPATIENCE, ...hadoopSettings(this.#call.conf), ...more });
  }

  list(patterns: readonly string[]): Promise<Listing> {
    return list(this.shell, patterns, { recursive: false, marker: this.#settingsFile });
  }

  /** Runs the user's command on the user's terminal, and returns whether it succeeded. */
  async run(operands: readonly string[], settings?: Settings): Promise<boolean> {
    const { name, flags, signal } = this.#call;
    // Hadoop's -getmerge has no -f.
    const words = [...flags].filter((flag) => !(name === "getmerge" && flag === "f")).map((flag) => `-${flag}`);
    const file = settings ? this.#writeSettings("command.xml", settings) : this.#settingsFile;
    const args = ["fs", "-conf", file, `-${name}`, ...words, "--", ...operands];
    const child = spawn(this.#program, args, { stdio: "inherit", env: javaEnvironment(), signal });
    const [code] = await trying(`run ${this.#program}`, () => once(child, "close"));
    return code === 0;
  }
}
