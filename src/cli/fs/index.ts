// Hadoop's file commands. Their flags are words with one dash, which our flag parser would read as letters.
import { UsageError } from "../../errors.ts";
import { Configuration } from "../../job/configuration.ts";
import { isRemote } from "../../storage/hadoop/paths.ts";
import { localPath } from "../../storage/local-listing.ts";
import { ignoreReaderLeaving } from "../../storage/stdout.ts";
import { table } from "../flags.ts";
import { print } from "../terminal.ts";
import { mkdir, mv, rm } from "./change.ts";
import { Call, type FsCommand } from "./command.ts";
import { get, put } from "./copy.ts";
import { cat, text } from "./display.ts";
import { ls } from "./list.ts";
import { getmerge } from "./merge.ts";

const COMMANDS = new Map<string, FsCommand>(Object.entries({ ls, cat, text, getmerge, mkdir, put, get, mv, rm }));

function usage(name: string, { flags, operands }: FsCommand): string {
  return [`-${name}`, ...flags.map((flag) => `[-${flag}]`), operands].join(" ");
}

const HELP = `Usage: howdah fs [-D key=value] [-conf FILE.xml] [-fs URL] <command>

Commands:
${table(Array.from(COMMANDS, ([name, command]) => [usage(name, command), command.summary]))}

A source may be a glob. Nothing is overwritten without -f.
A command with an hdfs:// path is carried out by Hadoop's client.`;

export async function main(argv: readonly string[], signal: AbortSignal): Promise<number> {
  const options = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  if (["-h", "-help", "-usage"].includes(argv[0]!) || options.includes("--help")) {
    await print(HELP);
    return 0;
  }
  const call = await parse(argv, signal);
  const { name, flags, operands, conf } = call;
  // A path that is left out is the working folder of the default file system.
  const implied = (name === "ls" && operands.length === 0) || (name === "put" && operands.length === 1) ? ["."] : [];
  if ([...operands, ...implied].some((path) => isRemote(path, conf)))
    return (await import("./remote.ts")).runRemotely(call);
  return runLocally(new Call(name, flags, operands.map(localPath), conf, signal));
}

async function runLocally(call: Call): Promise<number> {
  try {
    await COMMANDS.get(call.name)!.run(call);
    await call.tellPassedOver();
  } catch (error) {
    ignoreReaderLeaving(error);
  }
  return call.failed ? 1 : 0;
}

/** Takes Hadoop's generic options off the front of `words`. */
async function configurationIn(words: string[]): Promise<Configuration> {
  const settings: [string, string][] = [];
  const files: string[] = [];
  while (/^-(D|conf$|fs$)/.test(words[0] ?? "")) {
    const option = words.shift()!;
    const value = (option.startsWith("-D") && option.slice(2)) || words.shift();
    const setting = /^([^=]+)=(.*)$/s.exec(value ?? "");
    if (option.startsWith("-D")) {
      if (!setting) throw new UsageError("-D needs key=value");
      settings.push([setting[1]!, setting[2]!]);
    } else if (!value) throw new UsageError(`${option} needs a value`);
    else if (option === "-fs") settings.push(["fs.defaultFS", value]);
    else files.push(value);
  }
  const site = files.length > 0 ? (await import("../../job/site-files.ts")).readSiteFiles(files) : {};
  return new Configuration(site, Object.fromEntries(settings));
}

async function parse(argv: readonly string[], signal: AbortSignal): Promise<Call> {
  const rest = [...argv];
  const conf = await configurationIn(rest);
  const typed = rest.shift();
  const name = typed?.replace(/^-/, "") ?? "";
  const command = COMMANDS.get(name);
  if (!command) {
    throw new UsageError(`${typed === undefined ? "name a command" : `unknown command "${typed}"`}\n\n${HELP}`);
  }
  const wrong = (reason: string) => new UsageError(`${reason}\nUsage: howdah fs ${usage(name, command)}`);

  const flags = new Set<string>();
  while (/^-./.test(rest[0] ?? "")) {
    const word = rest.shift()!.slice(1);
    if (word === "-") break;
    // Letters may be run together, as in -rf.
    const given = command.flags.includes(word) ? [word] : [...word];
    if (!given.every((flag) => command.flags.includes(flag))) throw wrong(`unknown flag -${word}`);
    for (const flag of given) flags.add(flag);
  }
  if (rest.length < command.leastOperands) throw wrong("too few paths");
  if (rest.includes("")) throw wrong("a path is empty");
  const late = argv.includes("--") ? undefined : rest.find((operand) => /^-./.test(operand));
  if (late) throw wrong(`${late} must come before the paths. If it is a path, write ./${late}`);
  return new Call(name, flags, rest, conf, signal);
}
