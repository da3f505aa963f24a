import { expect, test } from "vitest";
import { folderWith, howdah } from "../support/command.ts";

const site = (key, value) => `<configuration><property name="${key}" value="${value}"/></configuration>`;

function streaming(args, files = {}) {
  const folder = folderWith({ in: "a\n", "show.sh": 'cat; echo "$1=$V"', ...files });
  const env = { PATH: process.env.PATH, BASE: "base" };
  return howdah(folder, ["streaming", "-input", "in", "-output", "-", "--quiet", ...args], { env });
}

test.each([
  [["-D", "mapreduce.map.env=U=0,V=1"], "1", ""],
  [["-D", "mapred.reduce.child.env=V=2"], "", "2"],
  [["-D", "mapred.child.env=V=3", "-D", "mapreduce.reduce.env=V=2"], "3", "2"],
  [["-D", "mapreduce.map.env=V=1", "-D", "mapreduce.map.env.V=x,y"], "x,y", ""],
  [["-D", "mapreduce.map.env=V=$BASE:{{BASE}}:$UNSET"], "base:base:", ""],
  [["-D", "mapreduce.map.env=V=1", "-cmdenv", "V=4"], "4", "4"],
  [["-conf", "site.xml"], "5", ""],
])("%j sets the variables of each side", (args, inMap, inReduce) => {
  const files = { "site.xml": site("mapreduce.map.env", "HADOOP_MAPRED_HOME=/opt/hadoop,V=5") };
  const result = streaming(["-mapper", "sh show.sh map", "-reducer", "sh show.sh reduce", ...args], files);
  expect(result).toEqual({ status: 0, stdout: `a\t\nmap=${inMap}\t\nreduce=${inReduce}\t\n`, stderr: "" });
});

test.each(["mapreduce.job.cache.files", "mapred.cache.files"])("%s ships files", (key) => {
  const args = ["-mapper", "cat list", "-D", `${key}=data/words#list`];
  expect(streaming(args, { "data/words": "shipped\n" }).stdout).toBe("shipped\t\n");
});

test("a cached file that is not here stops the call that names it, but not one that uses a cluster's site file", () => {
  const [key, path] = ["mapreduce.job.cache.archives", "hdfs:///apps/lib.tgz"];
  const refused = streaming(["-mapper", "cat", "-D", `${key}=${path}#lib`]);
  expect(refused).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("-archives") });
  const warned = streaming(["-mapper", "cat", "-conf", "site.xml"], { "site.xml": site(key, path) });
  expect(warned).toMatchObject({ status: 0, stdout: "a\t\n", stderr: expect.stringContaining(path) });
});
