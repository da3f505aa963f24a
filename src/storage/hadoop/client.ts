// The user's own Hadoop client, which knows the cluster's addresses, its failover and its credentials.

import { delimiter, dirname, join, resolve } from "node:path";
import { succeeds, UsageError } from "../../errors.ts";
import type { Configuration } from "../../job/configuration.ts";
import { disk } from "../local.ts";

const JAR_KEY = "howdah.yarn.streaming.jar";

function isProgram(path: string): boolean {
  return succeeds(() => disk.access(path, "run")) && disk.stat(path).isFile();
}

/** The path of the `hadoop` command. */
export function findClient(): string {
  const { HADOOP_HOME, PATH = "" } = process.env;
  const folders = [HADOOP_HOME && join(HADOOP_HOME, "bin"), ...PATH.split(delimiter)];
  const found = folders.flatMap((folder) => (folder ? resolve(folder, "hadoop") : [])).find(isProgram);
  if (found) return found;
  throw new UsageError(
    "a cluster is reached through Hadoop's client, and there is none here. Put hadoop on PATH, or set HADOOP_HOME",
  );
}

function jarsIn(folder: string): string[] {
  if (!disk.find(folder)?.isDirectory()) return [];
  const names = disk.names(folder).filter((name) => /^hadoop-streaming(?!.*(sources|tests)\.).*\.jar$/.test(name));
  return names.sort().map((name) => join(folder, name));
}

/** Looks where Apache's release keeps it, and where the vendors' packages do. */
export function findStreamingJar(client: string, conf: Configuration): string {
  const named = conf.get(JAR_KEY);
  if (named !== undefined) {
    if (disk.find(named)?.isFile()) return resolve(named);
    throw new UsageError(`${JAR_KEY} names ${named}, which does not exist`);
  }
  const { HADOOP_MAPRED_HOME, HADOOP_HOME } = process.env;
  const prefix = dirname(dirname(disk.realPath(client)));
  const homes = [...new Set([HADOOP_MAPRED_HOME, HADOOP_HOME, prefix].flatMap((home) => home || []))];
  const places = ["share/hadoop/tools/lib", ".", "../hadoop-mapreduce", "lib/hadoop-mapreduce"];
  const [jar] = homes.flatMap((home) => places.flatMap((place) => jarsIn(resolve(home, place))));
  if (jar) return jar;
  throw new UsageError(`there is no hadoop-streaming jar under ${homes.join(" or ")}. Name it: -D ${JAR_KEY}=PATH`);
}
