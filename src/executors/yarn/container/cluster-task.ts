// One attempt in a YARN container: it gathers its input, has a TaskRunner do the work, and hands in what came of it.

import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { openInput } from "../../../formats/input-file.ts";
import { splitsOf } from "../../../formats/splits.ts";
import { Arena } from "../../../kernels/heap.ts";
import { RunStore } from "../../../shuffle/store.ts";
import { inputChanged } from "../../../storage/file-system.ts";
import { FileShell } from "../../../storage/hadoop/file-shell.ts";
import { HadoopFileSystem } from "../../../storage/hadoop/file-system.ts";
import { disk, local } from "../../../storage/local.ts";
import type { PlannedSplit, RunSetup, Success, Work } from "../../../task/attempt.ts";
import { loadPlans } from "../../../task/attempt.ts";
import { pathOf } from "../../../task/attempt-files.ts";
import { type PackedError, unpackError } from "../../../task/failure.ts";
import { readFailure } from "../../../task/input-failure.ts";
import { settled } from "../../../task/isolation.ts";
import type { MapInput } from "../../../task/map-input.ts";
import type { StepPlan } from "../../../task/plan.ts";
import { encodingOf, type Shared } from "../../../task/plan.ts";
import type { TaskProgress } from "../../../task/progress.ts";
import { taskName } from "../../../task/task.ts";
import type { TaskHooks } from "../../../task/task-runner.ts";
import { Sampler } from "../../../task/total-order.ts";
import { SharedThreadTaskRunner } from "../../shared-thread.ts";
import {
  type ClusterMap,
  FAILURES_FOLDER,
  type JobManifest,
  type Notes,
  outlineOf,
  placeOf,
  type Report,
} from "../manifest.ts";
import { BlockSender, receiveRuns } from "./block-shuffle.ts";
import { Outbox } from "./outbox.ts";
import { pipedInput } from "./piped-file.ts";
import { PairReader, type PairWriter } from "./pipes.ts";

/** The container's CLASSPATH has Hadoop, and job.xml the job's settings. The flags make it quick to start and small. */
const FILE_SHELL = [
  process.env.JAVA_HOME ? join(process.env.JAVA_HOME, "bin/java") : "java",
  "-Xmx128m",
  "-XX:+UseSerialGC",
  "-XX:TieredStopAtLevel=1",
  "-XX:CompressedClassSpaceSize=64m",
  "-XX:ReservedCodeCacheSize=32m",
  "org.apache.hadoop.fs.FsShell",
  "-conf",
  resolve("job.xml"),
];

/** Streaming gives a task each of its settings as a variable. */
function hadoopSetting(key: string): string {
  return process.env[key.replaceAll(".", "_")]!;
}

export class ClusterTask {
  readonly #manifest: JobManifest;
  readonly #progress: TaskProgress;
  readonly #out: PairWriter;
  readonly #setup: RunSetup;
  readonly #cluster = new HadoopFileSystem(new FileShell(FILE_SHELL, { detached: false }), resolve("job.xml"));
  readonly #attemptId = hadoopSetting("mapreduce.task.attempt.id");
  readonly #kind = hadoopSetting("mapreduce.task.ismap") === "true" ? "map" : "reduce";
  readonly #startMs = Date.now();
  readonly #scratch = disk.makeTempFolder(resolve("scratch"));
  readonly #outbox: Outbox;
  /** As the local runner would call the task. */
  #name: string | undefined;

  /** The default export of the module at `url` is the job. */
  constructor(manifest: JobManifest, url: string, progress: TaskProgress, out: PairWriter) {
    const { setup, jobName, budgets, folder } = manifest;
    this.#manifest = manifest;
    this.#progress = progress;
    this.#out = out;
    this.#setup = {
      ...setup,
      source: { name: jobName, url },

      sideFiles: Object.fromEntries(Object.entries(setup.sideFiles).map(([name, path]) => [name, resolve(path)])),
      budget: budgets[this.#kind],
      folders: { scratch: this.#scratch, results: this.#scratch },
    };
    // Hadoop's committer keeps what is in this folder only if the attempt is the one that counts.
    const attemptFolder = hadoopSetting("mapreduce.task.output.dir");
    this.#outbox = new Outbox(this.#scratch, attemptFolder.slice(attemptFolder.lastIndexOf(`/${folder}/`) + 1));
  }

  async run(): Promise<void> {
    const plan = (await loadPlans(this.#setup))[this.#manifest.step]!;
    await (this.#kind === "map" ? this.#map(plan) : this.#reduce(plan));
  }

  async #map(plan: StepPlan): Promise<void> {
    const { maps, sampling, bounds, reducers } = this.#manifest;
    const index = this.#mapIndex();
    const sender = reducers > 0 ? new BlockSender(this.#out, index, reducers) : undefined;
    if (index === 0) sender?.greetReducers();
    const map = maps[index];
    // Hadoop needs a map task even when there is no input.
    if (!map) return sender ? undefined : this.#handIn({ reports: [] });

    this.#name = taskName({ kind: "map", index }, plan);
    const splits = map.piped ? map.splits : await this.#fetchedSplits(map, plan);
    const fromPipe = ({ source }: MapInput) => ({
      ...pipedInput(source, splits[0]!, this.#cluster, this.#progress.advance),
      isPiped: true,
    });
    const work = { kind: sampling ? "sample" : "map", source: map.source, splits, bounds } as const;
    const report = await this.#perform(plan, index, work, map.piped ? { input: fromPipe } : {});
    const space = { ...this.#setup.budget, arena: new Arena(), store: new RunStore(local, this.#scratch, "sent") };
    sender?.sendRuns(space, plan.keys, report.success.runs ?? [], () => this.#progress.beat());
    if (sender && report.success.files.length === 0) sender.sendReport(report);
    else await this.#handIn({ reports: [report] });
  }

  /** Hadoop numbers its tasks from the longest split down, so those that it gave an empty ticket come last. */
  #mapIndex(): number {
    const { maps } = this.#manifest;
    const indexes = (piped: boolean): number[] => maps.flatMap((map, i) => (map.piped === piped ? i : []));
    const length = Number(hadoopSetting("mapreduce.map.input.length"));
    if (length === 0)
      return indexes(false)[Number(hadoopSetting("mapreduce.task.partition")) - indexes(true).length] ?? 0;

    const file = hadoopSetting("mapreduce.map.input.file");
    const outline = outlineOf(file);
    const home = outlineOf(hadoopSetting("mapreduce.job.working.dir"));
    const start = Number(hadoopSetting("mapreduce.map.input.start"));
    const found = indexes(true).find((index) => {
      const { entry, split } = maps[index]!.splits[0]!;
      if (split.start !== start || split.end !== start + length) return false;
      return outline === resolve(home, outlineOf(entry.path));
    });
    if (found === undefined) throw inputChanged(file);
    return found;
  }

  async #fetchedSplits({ source, splits, unsplit }: ClusterMap, plan: StepPlan): Promise<PlannedSplit[]> {
    const entries = await this.#cluster.download(
      splits.map(({ entry }) => entry),
      this.#scratch,
      () => this.#progress.beat(),
    );
    // JSON has turned an open end into null.
    if (!unsplit)
      return splits.map(({ split }, i) => ({ entry: entries[i]!, split: { ...split, end: split.end ?? Infinity } }));

    const { input } = plan.sources[source]!;
    const planned: PlannedSplit[] = [];
    for (const entry of entries) {
      const file = openInput(entry, encodingOf(plan.sources[source]!, this.#setup.encoding), () =>
        this.#progress.beat(),
      );
      const own = await splitsOf(file, input, Infinity, plan.conf).catch(async (error: unknown) => {
        throw await readFailure(error, file, input);
      });
      for (const split of own) planned.push({ entry, split });
    }
    return planned;
  }

  async #reduce(plan: StepPlan): Promise<void> {
    const index = Number(hadoopSetting("mapreduce.task.partition"));
    const sampler = this.#manifest.sampling ? new Sampler(plan) : undefined;
    const reports: Report[] = [];
    this.#name = taskName({ kind: "reduce", index }, plan);
    const runs = receiveRuns(new PairReader(), new RunStore(local, this.#scratch, "received"), (report) => {
      const { sample, ...success } = report.success;
      if (sample) sampler!.merge(sample);
      reports.push({ ...report, success });
    });
    if (!sampler) reports.push(await this.#perform(plan, index, { kind: "reduce", share: { runs, partition: index } }));
    await this.#handIn({ reports, sample: sampler?.sample() });
  }

  async #fetchedSides(): Promise<Shared | undefined> {
    const { sides } = this.#manifest;
    if (!sides) return undefined;
    const copies = await this.#cluster.download(sides.flat(), this.#scratch, () => this.#progress.beat());
    return { sides: sides.map(({ length }) => copies.splice(0, length)) };
  }

  /** Leaves the attempt's files in the outbox. */
  async #perform(
    plan: StepPlan,
    index: number,
    work: Exclude<Work, { kind: "merge" }>,
    hooks: TaskHooks = {},
  ): Promise<Report> {
    const { step, outputName } = this.#manifest;
    const attemptId = this.#attemptId;
    const shared = await this.#fetchedSides();
    const attempt = { id: "task", step, index, number: Number(attemptId.split("_").at(-1)), work, shared };
    const outcome = await settled(
      new SharedThreadTaskRunner(this.#setup, local, hooks, this.#progress).run(plan, attempt),
    );
    if ("error" in outcome) throw unpackError(outcome.error);
    const files = outcome.files.map((file) => {
      const stored = placeOf(file, attemptId, outputName);
      this.#outbox.take(pathOf(file, this.#setup.folders), stored);
      return { ...file, stored };
    });
    const success: Success = { ...outcome, files };
    return { kind: work.kind, index, success, attemptId, host: hostname(), startMs: this.#startMs, endMs: Date.now() };
  }

  async #handIn(notes: Notes): Promise<void> {
    this.#outbox.makeFolder(`results/${this.#manifest.outputName}`);
    this.#outbox.write(`notes/${this.#attemptId}.json`, notes);
    await this.#send(this.#outbox);
  }

  /** Hadoop tells the client only an exit code, so the rest goes in a file. */
  async handInFailure(error: PackedError): Promise<void> {
    const outbox = new Outbox(this.#scratch, FAILURES_FOLDER);
    const named = error.kind === "job" ? { ...error, failure: { ...error.failure, task: this.#name } } : error;
    outbox.write(this.#attemptId, named);
    await this.#send(outbox);
  }

  #send(outbox: Outbox): Promise<void> {
    return outbox.send(this.#cluster.shell, this.#manifest.staging, () => this.#progress.beat());
  }
}
