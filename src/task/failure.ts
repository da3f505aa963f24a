import { type Failure, HowdahError, JobError, preview, UsageError } from "../errors.ts";
import { OperationError } from "../job/flow-step.ts";
import type { AnySpec } from "../job/job.ts";

export type Site = Omit<Failure, "reason" | "frames">;

/** Describes what the job's own code threw, or was thrown at it, during `activity`. */
export function jobFailure(activity: string, error: unknown, site: Site = {}): JobError {
  if (error instanceof JobError) return error;
  if (error instanceof OperationError) {
    const { operation, cause, record } = error;
    const own = { ...site, site: operation.site, ...(record !== undefined && { record: preview(record) }) };
    return jobFailure(operation.name, cause, own);
  }
  const what = error instanceof HowdahError ? error.message : error instanceof Error ? `${error}` : preview(error);
  const cause = error instanceof Error && error.cause instanceof Error ? ` (caused by ${error.cause})` : "";
  const retryable = !(error instanceof HowdahError);
  return new JobError({ reason: `${activity} failed: ${what}${cause}`, retryable, ...site, frames: framesOf(error) });
}

/** In a flow, what goes wrong in a shuffle is put down to the operation that asked for it. */
export function blamed({ spec }: { readonly spec: AnySpec }, error: unknown): unknown {
  const operation = spec.flow?.outline.reduce?.[0];
  return operation && !isExplained(error) ? new OperationError(operation, error) : error;
}

export function isExplained(error: unknown): boolean {
  return error instanceof JobError || error instanceof OperationError;
}

export async function inJobCode<T>(activity: string, code: () => T): Promise<Awaited<T>> {
  try {
    return await code();
  } catch (error) {
    throw jobFailure(activity, error);
  }
}

function framesOf(error: unknown): string[] {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  return Array.from(stack.matchAll(/^ {4}at (.*)$/gm), (match) => match[1]!);
}

/** An error as data that can cross a thread or a process. */
export type PackedError =
  | { readonly kind: "job"; readonly failure: Failure }
  | { readonly kind: "usage"; readonly message: string }
  | { readonly kind: "bug"; readonly message: string; readonly stack: string | undefined };

export function packError(error: unknown): PackedError {
  if (error instanceof JobError) return { kind: "job", failure: error.failure };
  if (error instanceof UsageError) return { kind: "usage", message: error.message };
  if (error instanceof HowdahError) return { kind: "job", failure: { reason: error.message } };
  return { kind: "bug", message: `${error}`, stack: (error as Error | undefined)?.stack };
}

export function unpackError(packed: PackedError): Error {
  if (packed.kind === "job") return new JobError(packed.failure);
  if (packed.kind === "usage") return new UsageError(packed.message);
  return Object.assign(new Error(packed.message), { stack: packed.stack });
}
