import { setTimeout } from "node:timers/promises";
import { defineJob, t } from "howdah";

async function emitLater(line, ctx) {
  try {
    await setTimeout(100);
    ctx.emit(line, 1);
  } catch {}
}

export default defineJob({ key: t.text, value: t.int, map: (_offset, line, ctx) => void emitLater(line, ctx) });
