// Runs tasks in a thread that has timers and requests of its own: the caller's, or a YARN container's.
//
// A TaskRunner finds work that a job did not await by counting all that is pending in its thread. Here one of the
// thread's could end and so hide one of the job's, so those that the job starts are followed one by one.

import { AsyncLocalStorage, createHook } from "node:async_hooks";
import { setTimeout } from "node:timers/promises";
import type { TaskIdentity } from "../job/context.ts";
import type { OutputFolder } from "../task/outputs.ts";
import type { StepPlan } from "../task/plan.ts";
import type { Task } from "../task/task.ts";
import { TaskRunner } from "../task/task-runner.ts";

const MAX_WAIT_MS = 1000;
const POLL_MS = 5;
/** The kinds of resource that end by themselves, unlike a connection. */
const TIMER_OR_REQUEST = /^Timeout$|REQ/;

export class SharedThreadTaskRunner extends TaskRunner {
  override withTask<T>(
    plan: StepPlan,
    identity: TaskIdentity,
    output: OutputFolder,
    id: string,
    work: (task: Task) => Promise<T>,
  ): Promise<T> {
    // Following them makes each promise dearer, and built-in jobs await all that they start.
    if (!this.setup.userCode) return super.withTask(plan, identity, output, id, work);
    return super.withTask(plan, identity, output, id, (task) =>
      withUnawaited(async () => {
        const result = await work(task);
        // From here on, an emit is a late one.
        task.end();
        return result;
      }),
    );
  }
}

/** Waits for `work`, and then a short while for the timers and requests that it has left pending. */
async function withUnawaited<T>(work: () => Promise<T>): Promise<T> {
  const inWork = new AsyncLocalStorage<true>();
  const pending = new Map<number, { hasRef?(): boolean }>();
  const hook = createHook({
    init(id, type, _trigger, resource) {
      if (TIMER_OR_REQUEST.test(type) && inWork.getStore()) pending.set(id, resource);
    },
    destroy: (id) => void pending.delete(id),
  }).enable();
  try {
    const result = await inWork.run(true, work);
    const isBusy = (): boolean => [...pending.values()].some((resource) => resource.hasRef?.() ?? true);
    for (let waited = 0; waited < MAX_WAIT_MS && isBusy(); waited += POLL_MS) await setTimeout(POLL_MS);
    return result;
  } finally {
    hook.disable();
    inWork.disable();
  }
}
