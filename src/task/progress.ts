const BYTES = 0;
const BEATS = 1;
const CHILD = 2;

/** Far more than the cells need, so that two threads never beat in one cache line. */
const MEMORY_BYTES = 256;

/** A task's progress, in memory that another thread can watch. */
export class TaskProgress {
  /** The progress of the tasks in this thread, if another thread watches it. */
  static watched: TaskProgress | undefined;

  constructor(readonly cells: Float64Array = new Float64Array(new SharedArrayBuffer(MEMORY_BYTES))) {}

  /** Of the task's input. */
  get bytes(): number {
    return this.cells[BYTES]!;
  }

  /** Rises for as long as the task is alive. */
  get beats(): number {
    return this.cells[BEATS]!;
  }

  /** The process group of the program that the task is running, or 0. Whoever stops the thread must end it. */
  get child(): number {
    return this.cells[CHILD]!;
  }

  set child(pid: number) {
    this.cells[CHILD] = pid;
  }

  readonly advance = (bytes: number): void => {
    this.cells[BYTES]! += bytes;
    this.beat();
  };

  beat(): void {
    this.cells[BEATS]!++;
  }

  reset(): void {
    this.cells[BYTES] = 0;
  }
}
