// What the system tells of processes. Only Linux, through /proc, tells more than that one exists.

import { basename } from "node:path";
import { quietly } from "../errors.ts";
import { disk } from "./local.ts";

/** The fields of /proc/PID/stat, counted from the one after the program's name. */
const STATE = 0;
const START_TIME = 19;

function statusOf(pid: number): string[] | undefined {
  const line = quietly(() => disk.readFile(`/proc/${pid}/stat`).toString());
  return line?.slice(line.lastIndexOf(")") + 2).split(" ");
}

/** False for another user's process, and for one that has ended but has not been reaped. */
export function isRunning(pid: number): boolean {
  return quietly(() => process.kill(pid, 0)) === true && statusOf(pid)?.[STATE] !== "Z";
}

/** Tells a process from an earlier one that had its id. */
export function birthOf(pid: number): string | undefined {
  return statusOf(pid)?.[START_TIME];
}

/** The system's id for the calling thread, or 0. */
export function systemThreadId(): number {
  return quietly(() => Number(basename(disk.readLink("/proc/thread-self")))) ?? 0;
}

/** The programs that a thread has started, and those that they have. */
export function descendantsOf(pid: number, thread: number | string): number[] {
  const list = quietly(() => disk.readFile(`/proc/${pid}/task/${thread}/children`).toString());
  return (list?.match(/\d+/g) ?? []).map(Number).flatMap((child) => {
    const threads = quietly(() => disk.names(`/proc/${child}/task`)) ?? [];
    return [child, ...threads.flatMap((each) => descendantsOf(child, each))];
  });
}

/** It may have ended by itself. */
export function kill(pid: number): void {
  quietly(() => process.kill(pid, "SIGKILL"));
}
