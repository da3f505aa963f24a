// Flows for the tests of stages and report.
import { folderWith } from "../support/command.ts";

export function flowFile(body, before = "") {
  return `import { agg, defineFlow, defineJob, read, t, write } from "howdah";\n${before}
    export default defineFlow(({ source }) => { ${body} });\n`;
}

export const TEXT = "a b a\nc a\nb\n";
export const USERS = "id,name\na,Ann\nb,Bob\n";

/**
 * Step 1 counts words, step 2 is a side, and step 3 joins and writes. The loop has steps 4 to 303, of which those up
 * to 203 run: the longest line is 5 long, and each round adds 1. Step 304 writes its result.
 */
export function sharesFolder(usersName = "users") {
  const flow = flowFile(`
    const words = source("text").flatMap((line) => line.split(" "));
    const shares = words.groupBy((word) => word).count()
      .leftJoin(source(${JSON.stringify(usersName)}, read.csv()), ([word]) => word, (user) => user.id)
      .cross(words.count())
      .map(([[[, n], user], total]) => ({ name: user?.name ?? "nobody", sixths: (6 * n) / total }));
    const lengths = source("text").map((line) => line.length).iterate((each) => each.map((n) => n + 1).sortBy((n) => n), {
      rounds: 150,
      until: (next) => next.aggregate(agg.max()).map((most) => most >= 105),
    });
    return { shares: shares.to(write.csv()), lengths };`);
  return {
    cwd: folderWith({ "flow.ts": flow, text: TEXT, users: USERS }),
    call: ["flow.ts", "text=text", `${usersName}=users`],
  };
}
