// One page about a finished run. It needs no script.

import type { StepRecord } from "../../driver/record.ts";
import { RECORD_COUNTERS, type RecordCounts } from "../../job/counters.ts";
import { formatDuration, formatSize } from "../../sizes.ts";
import { type Content, type Html, html, number, page, some } from "../html.ts";
import { type Advice, RECORD_KEYS_ADVICE } from "./advice.ts";
import { busySeconds, greatest, partitionsOf, percent, spanSeconds, sum, tasksOf, workerNoun } from "./figures.ts";
import { graph } from "./graph.ts";
import { rangeOf, type Section, sectionsOf } from "./loops.ts";
import { inputsOf, needsOneReducer, onlyMakesParts, type Run, type Step, shuffleOf, writersOf } from "./steps.ts";
import { HUES, taskLabel, timeline } from "./timeline.ts";

const MAX_PARTITIONS = 16;
const MAX_TASKS = 100;

interface Bar {
  readonly label: string;
  readonly amount: number;
  readonly text: string;
  readonly hue?: number;
}

function card(title: string, ...content: Content[]): Html {
  return html`<section class="card"><h3>${title}</h3>${content}</section>`;
}

function aside(text: string): Html {
  return html`<p class="aside">${text}</p>`;
}

function bars(rows: readonly Bar[], hue: number): Html {
  const most = greatest(rows, ({ amount }) => amount) || 1;
  const row = (bar: Bar): Html => html`<tr><th scope="row" title="${bar.label}"><bdi>${bar.label}</bdi></th>
    <td class="track"><i class="keyed" style="--hue:${bar.hue ?? hue};width:${((100 * bar.amount) / most).toFixed(1)}%"></i></td>
    <td>${bar.text}</td></tr>`;
  return html`<table class="bars">${rows.map(row)}</table>`;
}

function facts(rows: readonly (readonly [string, string])[]): Html {
  const row = ([name, value]: readonly [string, string]): Html =>
    html`<tr><th scope="row"><bdi>${name}</bdi></th><td>${value}</td></tr>`;
  return html`<table class="facts">${rows.map(row)}</table>`;
}

function phases({ steps, seconds }: Run, sections: readonly Section[]): Html {
  const rows = sections.flat().flatMap((repeats) =>
    (["sample", "map", "reduce"] as const)
      .filter((kind) => repeats.some((step) => tasksOf(step, kind).length > 0))
      .map((kind) => ({
        label: `${kind}${steps.length > 1 ? `, step ${repeats[0].node.number}` : ""}${repeats.length > 1 ? ` ×${repeats.length}` : ""}`,
        amount: sum(repeats, (step) => spanSeconds(tasksOf(step, kind))),
        hue: HUES[kind],
      })),
  );
  const rest = {
    label: "start-up",
    amount: Math.max(seconds - sum(rows, ({ amount }) => amount), 0),
    hue: 85,
  };
  const text = (amount: number): string => `${formatDuration(amount)} · ${percent(amount, seconds)}`;
  return card(
    "Time by phase",
    bars(
      [rest, ...rows].map((row) => ({ ...row, text: text(row.amount) })),
      0,
    ),
  );
}

function settings(run: Run): Html {
  const { workers, memoryBytes, bufferBytes, splitBytes, encoding } = run.settings;
  const memory = run.runner === "yarn" ? "Memory of a map task" : "Memory";
  return card(
    "Settings",
    facts([
      ["Runner", `${run.runner}, ${some(workers, workerNoun(run))}`],
      [memory, `${formatSize(memoryBytes)}, with sort buffers of ${formatSize(bufferBytes)}`],
      ["Split size", formatSize(splitBytes)],
      ["Encoding", encoding],
    ]),
  );
}

function partitions(step: StepRecord): Html {
  const all = partitionsOf(step);
  const many = all.length > MAX_PARTITIONS;
  const shown = many ? all.toSorted((a, b) => b.records - a.records).slice(0, MAX_PARTITIONS) : all;
  const rows = shown.map(({ index, records, bytes }) => ({
    label: `reducer ${index}`,
    amount: records,
    text: `${number(records)} · ${formatSize(bytes)}`,
  }));
  const caption = `The records and bytes that each reducer read${many ? `: the largest of ${number(all.length)}` : ""}.`;
  return card("Partitions", aside(caption), bars(rows, HUES.reduce));
}

function heavyKeys({ heavyKeys: keys }: StepRecord): Html {
  const rows = keys.map(({ key, records, exact }, i) => ({
    label: key === "" ? "(empty key)" : (key ?? `rank ${i + 1}`),
    amount: records,
    text: exact ? number(records) : `≈ ${number(Number(records.toPrecision(2)))}`,
  }));
  const caption = `The pairs that map emitted for each${keys.every(({ exact }) => exact) ? "" : ", from a sample"}.`;
  const unnamed = keys.some(({ key }) => key === undefined);
  const content = [aside(caption), bars(rows, HUES.map), unnamed && aside(RECORD_KEYS_ADVICE)];
  return card("Heaviest keys", keys.length > 0 ? content : aside("No key stands out."));
}

function combiner(step: Step): Html {
  const { combines, records } = step;
  const { MAP_OUTPUT_RECORDS: emitted, REDUCE_INPUT_RECORDS: sent } = records;
  const rows = [
    { label: "emitted by map", amount: emitted, text: number(emitted) },
    { label: "sent to reduce", amount: sent, text: number(sent), hue: HUES.reduce },
  ];
  const saved = `It kept ${percent(Math.max(emitted - sent, 0), emitted)} of the pairs out of the shuffle.`;
  return card(
    shuffleOf(step) ? "Aggregating before the shuffle" : "Combiner",
    aside(combines ? saved : "There is none, so every pair crossed the shuffle."),
    bars(rows, HUES.map),
  );
}

function spills({ shuffle }: StepRecord): Html {
  return card(
    "Spills",
    facts([
      ["Sorted runs written", number(shuffle.spills)],
      ["Their size", formatSize(shuffle.spilledBytes)],
      ["Sorting and writing, over all workers", formatDuration(shuffle.spillSeconds)],
      ["Extra merges", number(shuffle.intermediateMerges)],
    ]),
  );
}

function counters({ records, counters: own }: StepRecord): Content {
  const ours = Object.entries(RECORD_COUNTERS).map(
    ([name, label]) => [label, number(records[name as keyof RecordCounts])] as const,
  );
  const theirs = Object.entries(own).flatMap(([group, values]) =>
    Object.entries(values).map(([name, value]) => [`${group}: ${name}`, number(value)] as const),
  );
  return [card("Records", facts(ours)), theirs.length > 0 && card("The job's counters", facts(theirs))];
}

function taskTable(run: Run): Html {
  const all = run.steps.flatMap(({ tasks }, step) => tasks.map((task) => ({ task, step, seconds: busySeconds(task) })));
  const slowest = all.sort((a, b) => b.seconds - a.seconds).slice(0, MAX_TASKS);
  const heads = [
    "Task",
    "Input",
    "Time",
    "Attempts",
    "Records in",
    "Records out",
    "Bytes read",
    "Bytes written",
    "Spills",
  ];
  const row = ({ task, step, seconds }: (typeof all)[number]): Html => {
    const { input, attempts } = task;
    const more = input && input.splits > 1 ? ` and ${number(input.splits - 1)} more` : "";
    const cells = [
      attempts.length > 0 ? formatDuration(seconds) : "–",
      attempts.length > 0 ? number(attempts.length) : "–",
      ...[task.inputRecords, task.outputRecords].map(number),
      ...[task.inputBytes, task.outputBytes].map(formatSize),
      number(task.spills),
    ];
    return html`<tr><th scope="row">${taskLabel(run, step, task)}</th>
      <td class="file">${input && html`<bdi>${input.file}</bdi>${input.whole ? "" : ` from ${number(input.start)}`}${more}`}</td>
      ${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;
  };
  const title =
    all.length > MAX_TASKS ? `The slowest ${MAX_TASKS} of ${number(all.length)} tasks` : "Every task, slowest first";
  return html`<details class="card wide"><summary>${title}</summary>
    <div class="scroller" tabindex="0" role="region" aria-label="Tasks"><table class="tasks">
      <tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr>${slowest.map(row)}
    </table></div></details>`;
}

function shuffleCards(step: Step): Content {
  const isFlow = shuffleOf(step) !== undefined;
  // These have no keys that the user chose.
  const hasKeys = !needsOneReducer(step) && !onlyMakesParts(step);
  return [partitions(step), hasKeys && heavyKeys(step), (step.combines || !isFlow) && combiner(step), spills(step)];
}

function dataOf({ steps }: Run, section: Section): Content {
  const own = section.flat().sort((a, b) => a.node.number - b.node.number);
  const cards = own.map(
    (step) => html`<h2>${steps.length > 1 ? `The data in step ${step.node.number}` : "The data"}</h2>
    <div class="cards">${step.reducers > 0 && shuffleCards(step)}${counters(step)}</div>`,
  );
  if (own.length === 1) return cards;
  return html`<details class="rounds"><summary>The data in ${rangeOf(section)}, which repeat</summary>${cards}</details>`;
}

function headline(run: Run): Html {
  const writers = run.steps.filter(({ role }) => role === "output").flatMap(writersOf);
  const inputs = inputsOf(run);
  const records = sum(inputs, ({ tasks = [] }) => sum(tasks, (task) => task.inputRecords));
  const atLeast = inputs.some(({ tasks }) => !tasks) ? "at least " : "";
  const tasks = run.steps.flatMap((step) => step.tasks);
  const figures = [
    ["Time", formatDuration(run.seconds), `on ${some(run.settings.workers, workerNoun(run))}`],
    ["Input", formatSize(run.inputBytes), atLeast + some(records, "record")],
    [
      "Output",
      formatSize(sum(writers, (task) => task.outputBytes)),
      some(
        sum(writers, (task) => task.outputRecords),
        "record",
      ),
    ],
    ["Tasks", number(tasks.length), `reading ${some(run.inputFiles, "file")}`],
  ];
  return html`<dl class="headline">${figures.map(
    ([name, value, note]) => html`<div><dt>${name}</dt><dd><b>${value}</b>${note}</dd></div>`,
  )}</dl>`;
}

export function reportPage(run: Run, advice: readonly Advice[]): string {
  const { job, steps } = run;
  const started = new Date(run.started).toISOString().slice(0, 16).replace("T", " ");
  const sections = sectionsOf(steps);
  const body = html`
    <header><p class="eyebrow">Run of ${started} UTC</p><h1><bdi>${job}</bdi></h1></header>
    ${headline(run)}
    <ul class="advice" aria-label="Advice">
      ${advice.map(({ title, text }) => html`<li class="keyed" style="--hue:70"><b>${title}</b>${text}</li>`)}
      ${advice.length === 0 && html`<li class="keyed" style="--hue:165">Nothing in these figures calls for a change.</li>`}
    </ul>
    ${graph(run, sections)}
    <h2>The time</h2>
    <div class="cards">
      <section class="card wide"><h3>Tasks by ${workerNoun(run)}</h3>${timeline(run)}</section>
      ${phases(run, sections)}${settings(run)}${taskTable(run)}
    </div>
    ${sections.map((section) => dataOf(run, section))}`;
  return page({ title: `${job}: report`, style: "report.css", body });
}
