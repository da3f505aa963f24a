// The steps of a job that a flow goes through.
import { preview, RecordError } from "../errors.ts";
import { readSequenceFile } from "../formats/sequence-file/input.ts";
import type { Operation } from "../job/flow-step.ts";
import { edgesOf, MAIN_INPUT } from "../job/graph.ts";
import { type InputFormat, mappedBatch } from "../job/input-format.ts";
import type { AnySpec, Job } from "../job/job.ts";
import { resolveParams } from "../job/params.ts";
import { anyValue } from "../types/dynamic.ts";
import { refuse } from "./operation.ts";
import type { Branch } from "./steps.ts";

/** Reads what a step of the flow has stored, and gives each record's two items as a key and a value. */
function storedPairs(): InputFormat<unknown, unknown> {
  const { types: _, ...stored } = readSequenceFile(anyValue, anyValue);
  return {
    ...stored,
    async *read(...call) {
      for await (const batch of stored.read(...call)) {
        yield mappedBatch(batch, ({ value: pair, offset }) => {
          if (Array.isArray(pair) && pair.length === 2) return { key: pair[0], value: pair[1], offset };
          throw new RecordError(`through needs [key, value] pairs, not ${preview(pair)}`, offset);
        });
      }
    },
  };
}

export interface Passage {
  readonly operation: Operation;
  readonly job: Job;
  /** Has the pairs. */
  readonly stored: Branch;
  /** The number that the job's first step gets. */
  readonly first: number;
  /** The flow's. The job gets those that it declares. */
  readonly params: Readonly<Record<string, unknown>>;
  readonly inputNames: readonly string[];
}

export function stepsThrough({ operation, job, stored, first, inputNames, ...flow }: Passage): AnySpec[] {
  const params = resolveParams(
    job.params,
    Object.fromEntries(Object.keys(job.params).map((name) => [name, flow.params[name]])),
  );
  const specs = job.steps(params);
  if (specs[0]!.flow)
    refuse(operation, "it takes a job that defineJob made. To reuse part of a flow, write a function of a dataset");
  return edgesOf(specs, (earlier) => earlier.steps(params)).map((own, step) => {
    const edges = own.map((edge) => {
      if (typeof edge.from === "number") return { ...edge, from: first + edge.from, input: undefined };
      if (edge.from !== MAIN_INPUT || edge.name)
        refuse(operation, "it takes a job with one input. Join the datasets in the flow");
      return { ...edge, from: stored.from, input: storedPairs() };
    });
    const spec = specs[step]!;
    const outline =
      spec.reducers === 0 ? { maps: edges.map(() => [operation]) } : { maps: edges.map(() => []), reduce: [operation] };
    return {
      ...spec,
      flow: { edges, sides: [], after: stored.after === undefined ? [] : [stored.after], params, inputNames, outline },
    };
  });
}
