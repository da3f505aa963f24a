// A job's map, combine or reduce, whether it was given as a function or as a class.
import { types } from "node:util";
import { UsageError } from "../errors.ts";
import type { Context, Done, Lifecycle } from "../job/context.ts";
import { inJobCode } from "./failure.ts";

type Ctx = Context<unknown, unknown>;
export type Callback = (key: unknown, value: never, ctx: Ctx) => Done;

/** Marks one of the engine's own mappers, whose `cleanup` only finishes its work and is left out after a failure. */
export const ONLY_FINISHES: unique symbol = Symbol("only finishes");

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

export function isClass(code: unknown, method: "map" | "reduce"): boolean {
  // From Node 22 on, a generator's prototype has a `map` and a `reduce` too.
  if (typeof code !== "function" || types.isGeneratorFunction(code)) return false;
  return /^class\b/.test(`${code}`) || Boolean(code.prototype?.[method]);
}

/** Makes an instance if `code` is a class, and runs `work` between its setup and its cleanup. */
export async function withCallback(
  code: unknown,
  role: "map" | "combine" | "reduce",
  ctx: Ctx,
  work: (callback: Callback) => Promise<void>,
): Promise<void> {
  const plain = (callback: Callback): Callback => {
    // Calling one would run none of its code, and the job would succeed with no results.
    if (!types.isGeneratorFunction(callback)) return callback;
    throw new UsageError(`"${role}" is a generator. Make it a plain or async function that calls ctx.emit`);
  };
  const method = role === "map" ? "map" : "reduce";
  const Class = code as new () => Lifecycle<unknown, unknown> & Partial<Record<typeof method, Callback>>;
  if (!isClass(code, method)) return work(plain(code as Callback));

  const instance = await inJobCode(`${role} setup`, () => new Class());
  const callback = instance[method] && plain(instance[method]).bind(instance);
  if (!callback) throw new UsageError(`the class given as "${role}" has no ${method} method`);
  await inJobCode(`${role} setup`, () => instance.setup?.(ctx));
  const cleanup = () => inJobCode(`${role} cleanup`, () => instance.cleanup?.(ctx));
  try {
    await work(callback);
  } catch (error) {
    // The first failure is the one to report.
    if (!(ONLY_FINISHES in instance)) await cleanup().catch(() => {});
    throw error;
  }
  await cleanup();
}
