/** Reads a stream of chunks by counts of bytes. It holds only bytes that arrived, whatever a length field claims. */
export class ChunkReader {
  /** What has arrived and is not yet taken. */
  bytes: Buffer = Buffer.alloc(0);
  readonly #chunks: AsyncIterator<Buffer>;

  /** `position` follows the first of `bytes` through the stream. */
  constructor(
    chunks: AsyncIterable<Buffer>,
    public position = 0,
  ) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  /** Reads until `bytes` has at least `count`. False if the stream ends first. */
  async fill(count: number): Promise<boolean> {
    let { length } = this.bytes;
    if (length >= count) return true;
    const pieces = length > 0 ? [this.bytes] : [];
    while (length < count) {
      const { done, value } = await this.#chunks.next();
      if (done) break;
      pieces.push(value);
      length += value.length;
    }
    this.bytes = pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces);
    return length >= count;
  }

  /** Takes bytes that have arrived. */
  take(count: number): Buffer {
    const taken = this.bytes.subarray(0, count);
    this.bytes = this.bytes.subarray(count);
    this.position += count;
    return taken;
  }

  /** Undefined if the stream ends first. */
  async read(count: number): Promise<Buffer | undefined> {
    return (await this.fill(count)) ? this.take(count) : undefined;
  }

  /** At least `count` bytes, or all that are left, without taking them. */
  async peek(count: number): Promise<Buffer> {
    await this.fill(count);
    return this.bytes;
  }

  /** Takes all that is left, as it arrives. */
  async *rest(): AsyncIterable<Buffer> {
    while (await this.fill(1)) yield this.take(this.bytes.length);
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}
