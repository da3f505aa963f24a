// Keeps the calls of all a step's tasks within one limit.
//
// Shared memory has a place for each call that may be under way. It holds 0, or the index of the task that has taken it
// plus one. So a task that is tried again can free the places of the attempt that died.

export class Permits {
  readonly #places: Int32Array;
  readonly #owner: number;
  /** Where the next search starts. */
  #next = 0;

  constructor(places: Int32Array, task: number) {
    this.#places = places;
    this.#owner = task + 1;
    for (let place = 0; place < places.length; place++) this.release(place);
  }

  /** Returns a place, or -1 if all are taken. */
  take(): number {
    const places = this.#places;
    for (let tried = 0; tried < places.length; tried++) {
      const place = this.#next;
      this.#next = (place + 1) % places.length;
      if (Atomics.compareExchange(places, place, 0, this.#owner) === 0) return place;
    }
    return -1;
  }

  release(place: number): void {
    Atomics.compareExchange(this.#places, place, this.#owner, 0);
  }
}
