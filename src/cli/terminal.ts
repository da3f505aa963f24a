// The command's own output. Whatever else writes to `process.stdout` is a job, and goes to standard error.
import { printToStderr } from "../storage/printing.ts";
import { ignoreReaderLeaving, printAll } from "../storage/stdout.ts";

// One Ctrl-C can arrive twice, from the terminal and from a parent such as npx. The echo must not cut the tidying short.
const ECHO_MS = 2000;
/** Node makes these streams when they are first asked for, which takes milliseconds that a quiet run can spare. */
function whenMade(name: "stdout" | "stderr", prepare: (stream: NodeJS.WriteStream) => void): void {
  const usual = Object.getOwnPropertyDescriptor(process, name)!;
  const get = (): NodeJS.WriteStream => {
    Object.defineProperty(process, name, usual);
    // A failed write is dealt with in its callback.
    prepare(process[name].on("error", () => {}));
    return process[name];
  };
  Object.defineProperty(process, name, { ...usual, get });
}

/** To be called once, by the command. A program that imports Howdah keeps its streams and signals. */
export function takeTerminal(): void {
  whenMade("stdout", printToStderr);
  whenMade("stderr", () => {});
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.once(name, () => {
      const ignore = (): void => {};
      process.on(name, ignore);
      setTimeout(() => process.off(name, ignore), ECHO_MS).unref();
    });
  }
}

/** Prints a line of results, and resolves when it has left the process. */
export function print(text: string): Promise<void> {
  return printAll([`${text}\n`]).catch(ignoreReaderLeaving);
}

/** Prints a line for the person at the terminal. */
export function tell(text: string): Promise<void> {
  return new Promise((resolve) => process.stderr.write(`${text}\n`, () => resolve()));
}
