// The entry point of a task's process. It runs in one bundle with the job, which is that bundle's default export.

import { join } from "node:path";
import { nowMs } from "../../../clock.ts";
import { type Failure, JobError } from "../../../errors.ts";
import { disk } from "../../../storage/local.ts";
import { packError } from "../../../task/failure.ts";
import { isolateJob } from "../../../task/isolation.ts";
import { TaskProgress } from "../../../task/progress.ts";
import { EXIT, MANIFEST_FILE, PACKAGE_FOLDER, TASK_URL } from "../manifest.ts";
import { ClusterTask } from "./cluster-task.ts";
import { PairWriter } from "./pipes.ts";

const STATUS_MS = 2000;

/** Hadoop takes a line on standard error as a sign of life. */
class ReportingProgress extends TaskProgress {
  #reportedMs = 0;

  override beat(): void {
    const now = nowMs();
    if (now - this.#reportedMs < STATUS_MS) return;
    this.#reportedMs = now;
    process.stderr.write(`reporter:status:${this.bytes} bytes read\n`);
  }
}

const out = new PairWriter();
isolateJob(fail);

const manifest = JSON.parse(disk.readFile(join(PACKAGE_FOLDER, MANIFEST_FILE)).toString());
const task = new ClusterTask(manifest, import.meta.url, new ReportingProgress(), out);

/** What the process ends with, even if the job calls `process.exit(0)` with its work half done. */
let exitCode: number = EXIT.leftEarly;
let failing = false;

/** A disk may be full on one node and not on the next, so a failure that does not say is final only if it is about data. */
function isFinal({ retryable, file, key, frames }: Failure): boolean {
  return retryable === undefined ? (file ?? key ?? frames) !== undefined : !retryable;
}

async function fail(error: unknown): Promise<void> {
  if (failing) return;
  failing = true;
  console.error(error instanceof JobError ? error.message : error);
  const packed = packError(error);
  const final = packed.kind === "job" ? isFinal(packed.failure) : packed.kind === "usage";
  exitCode = final ? EXIT.failedForGood : EXIT.failed;
  const portable = JSON.parse(JSON.stringify(packed).replaceAll(import.meta.url, TASK_URL));
  await task.handInFailure(portable).catch(console.error);
  process.exit();
}

function succeed(): void {
  if (failing) return;
  exitCode = 0;
  // The job may have left a timer or a connection open.
  process.exit();
}

process.on("exit", () => {
  process.exitCode = exitCode;
});
task.run().then(succeed, fail);
