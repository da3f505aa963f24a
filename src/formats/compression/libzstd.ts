// The reference decoder of Zstandard, which zstddec carries as WebAssembly.
//
// We call its C functions ourselves. zstddec's own loop cannot wait for input, never ends on corrupt data because it
// ignores error codes, and frees nothing if its reader stops early. This leans on zstddec's `_init`, so package.json
// names an exact version.
import { BLOCK_BYTES } from "./compression.ts";

interface Library {
  readonly memory: { readonly buffer: ArrayBuffer };
  malloc(bytes: number): number;
  free(address: number): void;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

/** From zstd_errors.h. */
export const ERROR_CODES = { unknownPrefix: 10, windowTooLarge: 16, checksum: 22, dictionary: 32, memory: 64 } as const;

export class LibzstdError extends Error {
  constructor(readonly code: number) {
    super(`libzstd error ${code}`);
  }
}

// A decoder's share of the library's memory: ZSTD_inBuffer, ZSTD_outBuffer, and the bytes that each points to.
// Both structs are three uint32: address, size and position.
const STRUCT_BYTES = 12;
const INPUT_AT = 2 * STRUCT_BYTES;
const OUTPUT_AT = INPUT_AT + BLOCK_BYTES;

let loading: Promise<Library> | undefined;

async function load(): Promise<Library> {
  const { ZSTDDecoder } = await import("zstddec/stream");
  let library: Library | undefined;
  const loader = new ZSTDDecoder();
  const initialize = loader._init;
  loader._init = (result: { readonly instance: { readonly exports: unknown } }): void => {
    initialize(result as Parameters<typeof initialize>[0]);
    library = result.instance.exports as Library;
  };
  await withoutFetch(() => loader.init());
  return library!;
}

/**
 * zstddec decodes its own base64 with `fetch` if there is one. That would load Node's HTTP client, with a second
 * WebAssembly memory, in each thread. No other code runs before `fetch` is back.
 */
function withoutFetch<T>(action: () => T): T {
  const descriptor = Object.getOwnPropertyDescriptor(globalThis, "fetch");
  Reflect.deleteProperty(globalThis, "fetch");
  try {
    return action();
  } finally {
    if (descriptor) Object.defineProperty(globalThis, "fetch", descriptor);
  }
}

export interface Progress {
  /** How many of the stored bytes were taken. */
  readonly used: number;
  /** At most BLOCK_BYTES, and the caller's to keep. */
  readonly plain: Buffer;
  /** Whether a frame has ended, and all of its bytes have been given out. */
  readonly frameEnded: boolean;
}

/** The state of one stream. The decoders of a thread share the library's memory and nothing else. */
export class ZstdDecoder {
  readonly #library: Library;
  readonly #context: number;
  readonly #address: number;

  private constructor(library: Library) {
    this.#library = library;
    this.#context = library.ZSTD_createDCtx();
    this.#address = library.malloc(OUTPUT_AT + BLOCK_BYTES);
    if (this.#context !== 0 && this.#address !== 0) return;
    this.close();
    throw new LibzstdError(ERROR_CODES.memory);
  }

  static async open(): Promise<ZstdDecoder> {
    loading ??= load().catch((error: unknown) => {
      // This is how V8 says that it cannot reserve the address space.
      throw error instanceof RangeError ? new LibzstdError(ERROR_CODES.memory) : error;
    });
    return new ZstdDecoder(await loading);
  }

  /** Decodes until `stored` runs out, the output is full or a frame ends. */
  decode(stored: Buffer): Progress {
    const address = this.#address;
    const offered = stored.copy(this.#memory(), INPUT_AT, 0, BLOCK_BYTES);
    this.#structs().set([address + INPUT_AT, offered, 0, address + OUTPUT_AT, BLOCK_BYTES, 0]);
    const result = this.#library.ZSTD_decompressStream(this.#context, address + STRUCT_BYTES, address);
    if (result < 0) throw new LibzstdError(-result);
    const [, , used, , , made] = this.#structs();
    const plain = Buffer.from(this.#memory().subarray(OUTPUT_AT, OUTPUT_AT + made!));
    return { used: used!, plain, frameEnded: result === 0 };
  }

  close(): void {
    this.#library.ZSTD_freeDCtx(this.#context);
    this.#library.free(this.#address);
  }

  // Views are made anew each time, because any stream may grow the memory, which empties the old ones.
  #memory(): Buffer {
    return Buffer.from(this.#library.memory.buffer, this.#address, OUTPUT_AT + BLOCK_BYTES);
  }

  #structs(): Uint32Array {
    return new Uint32Array(this.#library.memory.buffer, this.#address, INPUT_AT / 4);
  }
}
