/// <reference types="node" preserve="true" />
// The public API: that for jobs, with flows and the ways to run either from a program.

export { type GivenInput, type Records, records } from "./driver/given-inputs.ts";
export type { Progress, RunOptions, RunResult, Size } from "./driver/options.ts";
export type { Dataset, Groups, IterateOptions, JoinOptions, SortedGroups, ToOptions, Written } from "./flow/dataset.ts";
export { defineFlow, type Flow, type FlowInputs, type FlowOptions, type SourceFunction } from "./flow/define-flow.ts";
export type { Direction, Matching, NameOf, Selected, Selector } from "./flow/keys.ts";
export { desc, type FlowRecord, type Key } from "./flow/keys.ts";
export type { MapAsyncOptions } from "./flow/map-async.ts";
export type { FlowContext } from "./flow/scope.ts";
export * from "./job-api.ts";
export type { MemoryInput } from "./runners/in-memory.ts";
export { type MemoryOptions, type MemoryResult, runInMemory } from "./runners/in-memory.ts";
export { type ResultsOptions, results } from "./runners/results.ts";
export { run } from "./runners/run.ts";
