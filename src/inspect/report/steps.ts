// What a record tells of each step's place in the job, and of the inputs that the steps read.
import type { RunRecord, StepNode, StepRecord, TaskRecord } from "../../driver/record.ts";
import { LOOP_COUNTERS } from "../../job/flow-step.ts";
import { MAIN_INPUT } from "../../job/graph.ts";
import { sum, tasksOf } from "./figures.ts";

export interface Step extends StepRecord {
  readonly node: StepNode;
  /** What its results are for: later steps, the output, or telling whether a loop has converged. */
  readonly role: "intermediate" | "output" | "check";
}

/** A record in which every step has its place. */
export interface Run extends RunRecord {
  readonly steps: readonly Step[];
}

/** The driver names a step's results after it. */
function stepNamedBy({ input }: TaskRecord): number | undefined {
  const number = /^step(\d+)\//.exec(input?.file ?? "")?.[1];
  return number === undefined ? undefined : Number(number);
}

/** For a record without nodes. Unless its tasks name the steps that they read, a step reads the one before it. */
function inferredNode(step: StepRecord, index: number): StepNode {
  const reads = [...new Set(tasksOf(step, "map").map((task) => stepNamedBy(task) ?? MAIN_INPUT))];
  const namesSteps = index > 0 && reads.some((read) => read !== MAIN_INPUT);
  return { number: index + 1, reads: namesSteps ? reads : [index > 0 ? index : MAIN_INPUT], sides: [] };
}

export function runOf(record: RunRecord): Run {
  const nodes = record.steps.map((step, i) => step.node ?? inferredNode(step, i));
  const read = new Set(nodes.flatMap(({ reads, sides }) => [...reads, ...sides]));
  const roleOf = ({ counters }: StepRecord, node: StepNode): Step["role"] => {
    if (!node.mapOperations) return node === nodes.at(-1) ? "output" : "intermediate";
    if (read.has(node.number)) return "intermediate";
    const ending = (node.reduceOperations ?? node.mapOperations).at(-1);
    if (ending === "write" || ending === "to") return "output";
    return counters[LOOP_COUNTERS.group] ? "check" : "intermediate";
  };
  return {
    ...record,
    steps: record.steps.map((step, i) => ({ ...step, node: nodes[i]!, role: roleOf(step, nodes[i]!) })),
  };
}

/** The number of the step whose results a map task read, unless it read an input. */
export function stepReadBy({ node: { reads } }: Step, task: TaskRecord): number | undefined {
  const source = reads.length === 1 ? reads[0] : reads.find((read) => read === stepNamedBy(task));
  return typeof source === "number" ? source : undefined;
}

/** The tasks that write a step's results. */
export function writersOf(step: StepRecord): TaskRecord[] {
  return tasksOf(step, step.reducers > 0 ? "reduce" : "map");
}

/** The operation of a flow that a step shuffles for. There is none in a job, even one that a flow goes through. */
export function shuffleOf({ node }: Step): string | undefined {
  const name = node.reduceOperations?.[0];
  return name === "through" ? undefined : name;
}

/** Whether a flow's step has one reducer whatever --reducers says. */
export function needsOneReducer(step: Step): boolean {
  const name = shuffleOf(step) ?? "";
  if (name === "count" || name === "aggregate") return !step.node.mapOperations?.includes("groupBy");
  // Before the output, `to` only finds the record that sets the columns.
  return ["toArray", "top", "take"].includes(name) || (name === "to" && step.role !== "output");
}

/** Whether a flow's step shuffles only to share its records among the output's parts, a map task's at a time. */
export function onlyMakesParts(step: Step): boolean {
  return step.role === "output" && ["write", "to"].includes(shuffleOf(step) ?? "");
}

export interface Input {
  /** Several, if the record does not tell their files apart. */
  readonly names: readonly string[];
  /** Those of one pass over it. Unknown if it was only read together with an input that is counted elsewhere. */
  readonly tasks?: readonly TaskRecord[];
}

function inputsReadBy(step: Step, isOneFileEach: boolean): Required<Input>[] {
  const names = step.node.reads.filter((read) => typeof read === "string");
  if (names.length === 0) return [];
  const tasks = tasksOf(step, "map").filter((task) => stepReadBy(step, task) === undefined);
  // Tasks come in the order of the step's inputs.
  const firsts = tasks.flatMap(({ input }, i) => (input?.start === 0 ? i : []));
  if (isOneFileEach && firsts.length === names.length)
    return names.map((name, i) => ({ names: [name], tasks: tasks.slice(firsts[i], firsts[i + 1]) }));
  const distinct = [...new Set(names)];
  if (distinct.length === names.length) return [{ names, tasks }];
  const once = new Map(tasks.map((task) => [`${task.input?.start} ${task.input?.file}`, task]));
  return [{ names: distinct, tasks: [...once.values()] }];
}

/** Each input once, however many steps read it. */
export function inputsOf({ steps, inputFiles }: Run): Input[] {
  const uncounted = new Set(steps.flatMap(({ node }) => node.reads.filter((read) => typeof read === "string")));
  const passes = steps.flatMap((step) => inputsReadBy(step, inputFiles === uncounted.size));
  // A pass that stops early, as `take` does, has fewer records.
  const records = ({ tasks }: Required<Input>): number => sum(tasks, (task) => task.inputRecords);
  const inputs: Input[] = [];
  for (const pass of passes.sort((a, b) => a.names.length - b.names.length || records(b) - records(a))) {
    if (!pass.names.every((name) => uncounted.has(name))) continue;
    for (const name of pass.names) uncounted.delete(name);
    inputs.push(pass);
  }
  return [...inputs, ...Array.from(uncounted, (name) => ({ names: [name] }))];
}
