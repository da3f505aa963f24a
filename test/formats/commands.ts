import { execFileSync } from "node:child_process";

/** What a shell command prints, given `input`. */
export const piped = (command, input = "", cwd = undefined) =>
  execFileSync("sh", ["-c", command], { input, cwd, maxBuffer: 2 ** 28, stdio: "pipe" });
