// Each worker's attempts along the time of the run.

import type { TaskRecord } from "../../driver/record.ts";
import { formatDuration } from "../../sizes.ts";
import { type Html, html, some } from "../html.ts";
import { greatest, workerNoun } from "./figures.ts";
import type { Run } from "./steps.ts";

export const HUES: Record<TaskRecord["kind"] | "failed", number> = { sample: 310, map: 255, reduce: 165, failed: 28 };

/** Neighbours are drawn as one bar until it is this share of the run, so a page is small however many tasks ran. */
const THINNEST = 1 / 400;

interface Bar {
  readonly kind: keyof typeof HUES;
  readonly name: string;
  readonly start: number;
  end: number;
  count: number;
}

/** A mark on the axis. Its label has the room up to `end`. */
interface Tick {
  readonly label: string;
  readonly start: number;
  readonly end: number;
}

export function taskLabel({ steps }: Run, step: number, { kind, index }: TaskRecord): string {
  return `${kind} ${index}${steps.length > 1 ? ` of step ${steps[step]!.node.number}` : ""}`;
}

/** A worker has as many lanes as it ran attempts at once. */
function lanesOf(run: Run): [worker: number, bars: Bar[]][] {
  const attempts = run.steps.flatMap(({ tasks }, step) =>
    tasks.flatMap((task) => task.attempts.map((attempt) => ({ ...attempt, task, step }))),
  );
  const workers = new Map<number, Bar[][]>();
  for (const { worker, start, end, outcome, task, step } of attempts.sort((a, b) => a.start - b.start)) {
    const lanes = workers.get(worker) ?? [];
    workers.set(worker, lanes);
    const bars = lanes.find((lane) => lane.at(-1)!.end <= start) ?? [];
    if (bars.length === 0) lanes.push(bars);
    const kind = outcome === "done" ? task.kind : "failed";
    const last = bars.at(-1);
    if (last?.kind === kind && end - last.start < THINNEST * run.seconds) {
      last.end = end;
      last.count++;
    } else {
      bars.push({
        kind,
        name: `${taskLabel(run, step, task)}${kind === "failed" ? `, ${outcome}` : ""}`,
        start,
        end,
        count: 1,
      });
    }
  }
  return [...workers]
    .sort(([a], [b]) => a - b)
    .flatMap(([worker, lanes]) => lanes.map((bars): [number, Bar[]] => [worker, bars]));
}

/** Round times, at most five. They share one unit, which keeps their labels short. */
function ticksOf(seconds: number): Tick[] {
  const steps = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 60, 120, 300, 600, 1200, 3600];
  const step = steps.find((each) => seconds / each < 5) ?? 3600 * Math.ceil(seconds / (4 * 3600));
  const [size, unit] = step >= 3600 ? [3600, "h"] : step >= 60 ? [60, "min"] : [1, "s"];
  return Array.from({ length: Math.ceil(seconds / step) }, (_, i) => ({
    label: i === 0 ? "0" : `${Number(((i * step) / size).toFixed(2))} ${unit}`,
    start: i * step,
    end: Math.min((i + 1) * step, seconds),
  }));
}

export function timeline(run: Run): Html {
  const lanes = lanesOf(run);
  if (lanes.length === 0) return html`<p class="aside">The record has no times for its tasks.</p>`;
  const all = lanes.flatMap(([, bars]) => bars);
  const seconds = Math.max(
    run.seconds,
    greatest(all, ({ end }) => end),
    0.001,
  );
  const at = (time: number): string => `${((100 * time) / seconds).toFixed(2)}%`;
  const bar = ({ kind, name, start, end, count }: Bar): Html => {
    const title = `${count > 1 ? some(count, "task") : name}: ${formatDuration(end - start)}`;
    return html`<li class="keyed ${kind}" title="${title}" aria-label="${title}"
      style="--hue:${HUES[kind]};left:${at(start)};width:${at(end - start)}"><span class="name">${count === 1 && name}</span></li>`;
  };
  const tick = ({ label, start, end }: Tick): Html =>
    html`<div style="left:${at(start)};width:${at(end - start)}"><span>${label}</span></div>`;
  const noun = workerNoun(run) === "node" ? "Node" : "Worker";
  const kinds = Object.entries(HUES).filter(([kind]) => all.some((each) => each.kind === kind));
  return html`
    <ul class="legend">${kinds.map(([kind, hue]) => html`<li class="keyed" style="--hue:${hue}">${kind}</li>`)}</ul>
    <div class="timeline">
      ${lanes.map(([worker, bars]) => html`<span>${noun} ${worker}</span><ol>${bars.map(bar)}</ol>`)}
      <span></span>
      <div class="axis">${ticksOf(seconds).map(tick)}</div>
    </div>`;
}
