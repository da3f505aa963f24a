// Runs tasks in the calling thread, where a debugger can reach them. It cannot interrupt one, and tries each once.

import { setImmediate } from "node:timers/promises";
import { nowMs } from "../clock.ts";
import type { Executor, Phase } from "../driver/executor.ts";
import type { ScratchFileSystem } from "../storage/file-system.ts";
import type { Folders } from "../storage/work-folder.ts";
import { newAttemptId } from "../task/attempt.ts";
import type { TaskRunner } from "../task/task-runner.ts";

const PROGRESS_MS = 100;

export class InlineExecutor implements Executor {
  readonly store: ScratchFileSystem;
  readonly folders: Folders;

  /** `workers` is how many to divide the work for, as if they ran at once. */
  constructor(
    readonly runner: TaskRunner,
    readonly options: { readonly clock?: () => number; readonly signal?: AbortSignal | undefined } = {},
    readonly workers = 1,
  ) {
    this.store = runner.scratch;
    this.folders = runner.setup.folders;
  }

  async run({ plan, tasks, shared, done, progress }: Phase): Promise<void> {
    const { clock = () => 0, signal } = this.options;
    let reportedMs = nowMs();
    for (const task of tasks) {
      if (nowMs() - reportedMs > PROGRESS_MS) {
        progress(0);
        reportedMs = nowMs();
      }
      // A task never waits, so without this turn of the event loop no signal would be heard until the last had ended.
      await setImmediate();
      signal?.throwIfAborted();
      const start = clock();
      const success = await this.runner.run(plan, { ...task, shared, id: newAttemptId(), step: plan.step, number: 0 });
      done(task, success, [{ worker: 0, start, end: clock(), outcome: "done" }]);
    }
  }

  async close(): Promise<void> {}
}
