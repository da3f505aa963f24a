/** Milliseconds that never go back. `performance.now` would make each thread load ten of Node's modules. */
export function nowMs(): number {
  return process.uptime() * 1000;
}
