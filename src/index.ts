/// <reference types="node" preserve="true" />

export { type GivenInput, type Records, records } from "./driver/given-inputs.ts";
export type { Progress, RunOptions, RunResult } from "./driver/options.ts";
export { type Failure, JobError, RecordError, UsageError, ValueError } from "./errors.ts";
export type { Dataset, Groups, IterateOptions, JoinOptions, SortedGroups, ToOptions, Written } from "./flow/dataset.ts";
export { defineFlow, type Flow, type FlowInputs, type FlowOptions, type SourceFunction } from "./flow/define-flow.ts";
export { desc, type FlowRecord, type Key } from "./flow/keys.ts";
export type { MapAsyncOptions } from "./flow/map-async.ts";
export type { FlowContext } from "./flow/scope.ts";
export * from "./formats/index.ts";
export * from "./job/aggregators/index.ts";
export { Configuration } from "./job/configuration.ts";
export type { Context, Emitter, Mapper, NamedOutput, Reducer, TaskIdentity } from "./job/context.ts";
export type { Counter, CounterValues, RecordCounts } from "./job/counters.ts";
export { emitEach } from "./job/emit-each.ts";
export {
  type Batch,
  type ByteRange,
  batchOf,
  type InputFile,
  type InputFormat,
  type Split,
} from "./job/input-format.ts";
export { defineJob, type Job, type JobSpec, type SurveyedInput } from "./job/job.ts";
export type { OutputFormat, OutputTypes, PartFile, RecordWriter } from "./job/output-format.ts";
export { type Param, type ParamValues, param } from "./job/params.ts";
export { pipeline, resultsOf, withParams } from "./job/pipeline.ts";
export type { Scratch, Spool } from "./job/scratch.ts";
export { type JoinKind, type JoinSide, type JoinSpec, join } from "./joins/join.ts";
export { type SideTable, type SideTableSpec, sideTable } from "./joins/side-table.ts";
export { type MemoryOptions, type MemoryResult, runInMemory } from "./runners/in-memory.ts";
export { type ResultsOptions, results } from "./runners/results.ts";
export { run } from "./runners/run.ts";
export { ByteReader } from "./types/byte-reader.ts";
export { ByteWriter } from "./types/byte-writer.ts";
export * from "./types/index.ts";
export { type Codec, printed, type Type, type ValueOf } from "./types/type.ts";
