// readme.ts as a flow.
import { defineFlow } from "howdah";

export default defineFlow(({ source }) =>
  source()
    .flatMap((line) => line.split(" "))
    .groupBy((word) => word)
    .count(),
);
