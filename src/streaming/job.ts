// The job behind `howdah streaming`: an ordinary one, whose callbacks write to programs.

import { write } from "../formats/index.ts";
import type { ByteRange } from "../job/input-format.ts";
import type { AnySpec, Job } from "../job/job.ts";
import { param } from "../job/params.ts";
import { hashPartition } from "../task/partitioners.ts";
import { t } from "../types/index.ts";
import type { Type } from "../types/type.ts";
import { aggregate } from "./aggregate.ts";
import { field } from "./field.ts";
import { inputFormatOf, type Key } from "./inputs.ts";
import { keyTypeOf } from "./key-type.ts";
import { type Ctx, Pipe } from "./pipe.ts";
import { hasOffsetKeys, type Recipe, type Stage } from "./recipe.ts";
import { MISPLACED_RECORDS } from "./warnings.ts";

const OUTPUTS = {
  TextOutputFormat: () => write.text({ rawLineBreaks: true, ragged: true }),
  SequenceFileOutputFormat: write.sequenceFile,
  NullOutputFormat: write.null,
};

export default {
  kind: "howdah.job",
  description: undefined,
  params: { recipe: param.string() },
  steps: ({ recipe }) => [specOf(JSON.parse(recipe as string))],
} satisfies Job;

function specOf(recipe: Recipe): AnySpec {
  const { mapper, combiner, reducer, reducers, partitioner, comparator } = recipe;
  const offsets = hasOffsetKeys(recipe);
  const program = reducer === "aggregate" ? undefined : reducer;
  const spec = {
    piped: true,
    input: inputFormatOf(recipe),
    key: offsets ? t.long : keyTypeOf(comparator, partitioner),
    value: valueTypeOf(mapper),
    map: mapper && pipedMapper(mapper, recipe),
    combine: combiner && pipedReducer(combiner, recipe),
    reduce: program ? pipedReducer(program, recipe) : reducer && aggregate,
    parallelReduce: !program,
    outputKey: offsets && !program ? t.long : field,
    outputValue: valueTypeOf(program),
    output: OUTPUTS[recipe.output](),
    reducers,
  };
  return spec as AnySpec;
}

function valueTypeOf(stage: Stage | undefined): Type<unknown> {
  return stage && stage.keyFields === undefined ? t.null : field;
}

function pipedMapper(stage: Stage, recipe: Recipe) {
  return class {
    #pipe!: Pipe;

    // As in Hadoop, the program runs even if the split has no record.
    setup(ctx: Ctx): void {
      this.#pipe = new Pipe(stage, recipe, ctx);
    }

    map(key: Key, value: ByteRange): Promise<void> | undefined {
      return this.#pipe.write(key, value);
    }

    cleanup(): Promise<void> {
      return this.#pipe.close();
    }
  };
}

function pipedReducer(stage: Stage, recipe: Recipe) {
  const watchesKeys = stage.role === "combiner" && recipe.reducers > 1;
  return class {
    #pipe: Pipe | undefined;

    // Hadoop throws away what a reducer prints if it was given no record, so the program starts with the first.
    reduce(key: Key, values: Iterable<ByteRange>, ctx: Ctx): Promise<void> | undefined {
      this.#pipe ??= new Pipe(stage, recipe, ctx, watchesKeys ? watchingEmit(key as ByteRange, recipe, ctx) : ctx.emit);
      return this.#pipe.writeGroup(key, values[Symbol.iterator]());
    }

    cleanup(): Promise<void> | undefined {
      return this.#pipe?.close();
    }
  };
}

/** A combiner is run for one partition, that of its `first` key, and all that it prints stays there. */
function watchingEmit(first: ByteRange, { comparator, partitioner, reducers }: Recipe, ctx: Ctx): Ctx["emit"] {
  const type = keyTypeOf(comparator, partitioner);
  const partitionOf = (key: ByteRange): number => hashPartition(type.hash(key), reducers);
  const partition = partitionOf(first);
  return (key, value) => {
    if (partitionOf(key) !== partition) ctx.counter(...MISPLACED_RECORDS).add();
    ctx.emit(key, value);
  };
}
