// Draws a flow from left to right: a card for each task, a column for each stage, and a colour for each key.
// The page's script (browser/stages.ts) adds the wires and the selection, from the `data-` attributes.
import { type Content, type Html, html, page, some } from "../html.ts";
import type { Flow, Item, MapFlow, ReduceFlow } from "./flow.ts";

interface Column<Task> {
  readonly name: string;
  readonly caption: string;
  /** What the column holds one of. */
  readonly noun: string;
  cell(task: Task): readonly Html[];
}

/** Turning by the golden angle keeps the first few hues, the ones that most pages use, far apart. */
function hue(place: number): string {
  return `--hue:${Math.round(255 + place * 137.5) % 360}`;
}

function chip(kind: "record" | "pair" | "group" | "result") {
  return ({ id, key, value, keys, from, named }: Item): Html => {
    const coloured = kind !== "record" && keys.length === 1;
    const empty = (kind === "record" ? value : key + value) === "" && html`<em>empty</em>`;
    return html`<li id="i${id}" class="item ${kind}${coloured && " keyed"}" style="${coloured && hue(keys[0]!)}"
      data-keys="${keys.join(" ")}" data-from="${from.map((origin) => `i${origin}`).join(" ")}">${[
        named !== undefined && html`<small>${named}</small>`,
        key !== "" && html`<bdi class="key">${key}</bdi>`,
        value !== "" && html`<bdi class="value">${value}</bdi>`,
        empty,
      ]}</li>`;
  };
}

const KEPT = "Kept for later steps";

function mapColumns({ combines, reducers, isOutput, isKeyless, operations }: Flow): Column<MapFlow>[] {
  const unreduced = isOutput ? "With no reducers, this is the output" : KEPT;
  const split = ({ file, start, end }: MapFlow["splits"][number]): Html =>
    html`<li class="split"><bdi title="${file}">${file.split("/").at(-1)}</bdi><span>bytes ${start}–${end}</span></li>`;
  const combine: Column<MapFlow> = {
    name: "Combine",
    caption: "Each task sends less",
    noun: "pair",
    cell: ({ combined }) => combined.map(chip("pair")),
  };
  return [
    { name: "Split", caption: "The input is cut up", noun: "split", cell: ({ splits }) => splits.map(split) },
    { name: "Read", caption: "Bytes become records", noun: "record", cell: (task) => task.records.map(chip("record")) },
    {
      name: "Map",
      caption: operations.map.join(", ") || (reducers > 0 ? "Records become pairs" : unreduced),
      noun: isKeyless ? "record" : "pair",
      cell: ({ pairs }) => pairs.map(chip("pair")),
    },
    ...(combines ? [combine] : []),
  ];
}

function reduceColumns({ isOutput, operations }: Flow): Column<ReduceFlow>[] {
  const caption = operations.reduce.join(", ") || (isOutput ? "The output" : KEPT);
  return [
    {
      name: "Partition",
      caption: "Each key has a reducer",
      noun: "pair",
      cell: ({ pairs }) => pairs.map(chip("pair")),
    },
    { name: "Shuffle", caption: "Sorted and grouped", noun: "group", cell: ({ groups }) => groups.map(chip("group")) },
    { name: "Reduce", caption, noun: "result", cell: ({ results }) => results.map(chip("result")) },
  ];
}

function side<Task extends { readonly index: number }>(
  kind: "map" | "reduce",
  title: string,
  columns: readonly Column<Task>[],
  tasks: readonly Task[],
): Html {
  const cells = tasks.map((task) => columns.map((column) => column.cell(task)));
  const heads = columns.map(({ name, caption, noun }, i) => {
    const count = cells.reduce((sum, row) => sum + row[i]!.length, 0);
    return html`<div class="head"><h2>${name}</h2><p>${caption}</p><p class="count">${some(count, noun)}</p></div>`;
  });
  const idle = html`<li class="idle">${kind === "map" ? "No record starts here" : "No key comes here"}</li>`;
  // The first column of a map task holds its splits, which it always has.
  const first = kind === "map" ? 1 : 0;
  const contents = (row: number, i: number): Content =>
    i === first && cells[row]![i]!.length === 0 ? idle : cells[row]![i];
  const cards = tasks.map(
    ({ index }, row) => html`<section class="task"><h3>${title} ${index}</h3>
      ${columns.map(({ name }, i) => html`<ol data-stage="${name}" aria-label="${name}">${contents(row, i)}</ol>`)}
    </section>`,
  );
  return html`<div class="side ${kind}" style="--span:${columns.length}">
    <div class="heads">${heads}</div><div class="tasks">${cards}</div></div>`;
}

/** `selected` is the key whose path is lit at first. */
export function flowPage(flow: Flow, selected: string | undefined): string {
  const { job, step, steps, keys, maps, reduces, reducers, omissions, notes } = flow;
  const noKeys = flow.isKeyless ? "This step has no shuffle, so it has no keys." : "Map emitted no keys.";
  const columns = mapColumns(flow);
  const buttons: Content = keys.map(
    (key, place) => html`<button type="button" class="keyed" style="${hue(place)}" data-keys="${place}"
      aria-pressed="${`${key === selected}`}"><bdi>${key === "" ? html`<em>empty key</em>` : key}</bdi></button>`,
  );
  const body = html`
    <header>
      <div>
        <p class="eyebrow">From input to output${steps > 1 && ` · step ${step} of ${steps}`}</p>
        <h1><bdi>${job}</bdi></h1>
      </div>
      <div class="picker">
        <div class="keys" role="toolbar" aria-label="Keys">${buttons}</div>
        <p id="story" role="status">${keys.length > 0 ? "Select a key to follow its path." : noKeys}</p>
      </div>
    </header>
    ${notes.length > 0 && html`<p class="notice">${notes.map((note) => `${note[0]!.toUpperCase()}${note.slice(1)}. `)}</p>`}
    ${omissions.length > 0 && html`<p class="notice"><b>This is part of the data.</b> ${omissions.join(" ")}</p>`}
    <div class="scroller" tabindex="0" role="region" aria-label="Stages">
      <div class="flow${reducers === 0 && " map-only"}" style="--map-columns:${columns.length}">
        <svg class="wires" aria-hidden="true"></svg>
        ${side("map", "Map task", columns, maps)}
        ${reducers > 0 && side("reduce", "Reducer", reduceColumns(flow), reduces)}
      </div>
    </div>`;
  return page({ title: `${job}: stages`, style: "stages.css", script: "stages.js", body });
}
