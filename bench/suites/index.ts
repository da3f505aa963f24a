import type { Suite } from "../case.ts";
import { cliffs } from "./cliffs.ts";
import { memory } from "./memory.ts";
import { readers } from "./readers.ts";
import { speed } from "./speed.ts";
import { streaming } from "./streaming.ts";

export const SUITES: Readonly<Record<string, Suite>> = { speed, streaming, cliffs, memory, readers };
