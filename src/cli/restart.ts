// Under `ulimit -v`, runs the command in a second Node, since V8's trap handler can be turned off only at the start.
import { addressLimit, canDropTrapHandler, hasTrapHandler, manageCap } from "../driver/address-space.ts";
import { succeeds } from "../errors.ts";
import { NO_TRAP_FLAG } from "../kernels/heap.ts";
import { disk } from "../storage/local.ts";

const PARENT_VARIABLE = "HOWDAH_PARENT_PID";
const PARENT_POLL_MS = 50;
const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/** Resolves if this process is the one to do the work. Otherwise it ends as the second Node does. */
export async function fitAddressLimit(): Promise<void> {
  if (addressLimit() === Infinity || !canDropTrapHandler()) return;
  if (hasTrapHandler()) return restart();
  manageCap();
  endWithParent();
}

/** Node keeps its low descriptors from the programs that it starts, but an argument such as `<(ls)` names one. */
function descriptors(): (number | "ignore")[] {
  const matches = process.argv.join(" ").matchAll(/\/(?:dev|proc\/self)\/fd\/(\d+)/g);
  const named = Array.from(matches, (match) => Number(match[1]));
  const open = [0, 1, 2, ...named.filter((fd) => succeeds(() => disk.readLink(`/proc/self/fd/${fd}`)))];
  return Array.from({ length: Math.max(...open) + 1 }, (_, fd) => (open.includes(fd) ? fd : "ignore"));
}

async function restart(): Promise<void> {
  const { spawn } = await import("node:child_process");
  const child = spawn(process.execPath, [...process.execArgv, NO_TRAP_FLAG, ...process.argv.slice(1)], {
    stdio: descriptors(),
    // Each arena of malloc reserves 64 MiB, and by default each of Node's own threads gets one.
    env: { MALLOC_ARENA_MAX: "2", ...process.env, [PARENT_VARIABLE]: `${process.pid}` },
  });
  for (const name of FORWARDED) process.on(name, () => child.kill(name));
  child.on("exit", (code, signal) => {
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
    process.exit(code ?? 1);
  });
  await new Promise((_, reject) => child.on("error", reject));
}

/** A `kill -9` cannot be passed on, and must not leave the job running. */
function endWithParent(): void {
  const parent = process.env[PARENT_VARIABLE];
  if (parent === undefined) return;
  delete process.env[PARENT_VARIABLE];
  setInterval(() => process.ppid === Number(parent) || process.kill(process.pid, "SIGKILL"), PARENT_POLL_MS).unref();
}
