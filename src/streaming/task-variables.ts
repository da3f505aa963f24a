// The variables that mapreduce.map.env and its kin give to the tasks of one side, by YARN's rules.
import type { Configuration } from "../job/configuration.ts";

export type Variables = Readonly<Record<string, string>>;

const NAME = "[A-Za-z_]\\w*";
const PAIR = new RegExp(`^(${NAME})=(.*)$`, "s");
/** Hadoop fills in the first form, the script that starts a container the second, and YARN the third. */
const REFERENCE = new RegExp(`\\$(${NAME})|\\$\\{(${NAME})\\}|\\{\\{(${NAME})\\}\\}`, "g");

/** A key of its own, as in mapreduce.map.env.NAME, wins over the list, and its value may hold commas. */
export function taskVariables(side: "map" | "reduce", conf: Configuration): Variables {
  const key = `mapreduce.${side}.env`;
  const list = conf.get(key) ?? conf.get(`mapred.${side}.child.env`) ?? conf.get("mapred.child.env") ?? "";
  const singles = Object.keys(conf.settings())
    .filter((each) => each.startsWith(`${key}.`))
    .map((each) => `${each.slice(key.length + 1)}=${conf.get(each)}`);
  const pairs = [...list.split(",").map((pair) => pair.trim()), ...singles].map((pair) => PAIR.exec(pair));
  return Object.fromEntries(pairs.filter((pair) => pair !== null).map(([, name, value]) => [name, value]));
}

/** `base` with the variables added. A reference to one that is not set stands for nothing. */
export function withVariables(base: NodeJS.ProcessEnv, variables: Variables): NodeJS.ProcessEnv {
  const environment = { ...base };
  for (const [name, value] of Object.entries(variables)) {
    environment[name] = value.replace(REFERENCE, (_, a, b, c) => environment[a ?? b ?? c] ?? "");
  }
  return environment;
}
