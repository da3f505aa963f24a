// Comparing and copying, 16 bytes at a time. All of it reads past the end of its ranges, into their padding.

/** What a kernel has to say besides its result. */
export const results = memory.data(16, 4);

/** Sixteen bytes of ones and sixteen of zeros. A load from the middle gives a mask for any length. */
const MASK_WINDOW = memory.data<i64>([-1, -1, 0, 0], 16);

/** The first `length` bytes at an address, up to 16, and zeros after them. */
export function loadShort(address: usize, length: usize): v128 {
  return v128.and(v128.load(address), v128.load(MASK_WINDOW + 16 - length));
}

/** The first `length` bytes, up to 8, as a number that sorts as they do. */
export function prefixOf(address: usize, length: usize): u64 {
  const bytes = load<u64>(address) & load<u64>(MASK_WINDOW + 16 - min<usize>(length, 8));
  return bswap<u64>(bytes);
}

/** How many bytes two ranges of this length start with alike. */
export function sharedLength(a: usize, b: usize, length: usize): usize {
  for (let at: usize = 0; at < length; at += 16) {
    const different = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (different) return min<usize>(at + ctz(different), length);
  }
  return length;
}

/** Most keys end within 32 bytes, so a step of that size leaves the processor nothing to guess. */
export function equal(a: usize, aEnd: usize, b: usize, bEnd: usize): bool {
  if (aEnd - a !== bEnd - b) return false;
  for (; ; a += 32, b += 32) {
    const low = i8x16.bitmask(i8x16.ne(v128.load(a), v128.load(b)));
    const different = low | (i8x16.bitmask(i8x16.ne(v128.load(a, 16), v128.load(b, 16))) << 16);
    if (a + usize(ctz(different)) >= aEnd) break;
    if (different) return false;
  }
  return true;
}

/** Orders two ranges as unsigned bytes, a prefix first. */
export function compare(a: usize, aEnd: usize, b: usize, bEnd: usize): i32 {
  const length = min(aEnd - a, bEnd - b);
  const shared = sharedLength(a, b, length);
  if (shared < length) return i32(load<u8>(a + shared)) - i32(load<u8>(b + shared));
  return i32(aEnd - a) - i32(bEnd - b);
}

/** From this length on, a call out of WebAssembly is the faster way to copy. */
const LONG_COPY: usize = 512;

/** Writes up to 15 bytes more than it is asked to. Returns where the copy ends. */
export function copy(to: usize, from: usize, length: usize): usize {
  if (length >= LONG_COPY) memory.copy(to, from, length);
  else for (let at: usize = 0; at < length; at += 16) v128.store(to + at, v128.load(from + at));
  return to + length;
}

/** For a place between bytes that are in use. Two moves that overlap cover any length of their class. */
export function copyExactly(to: usize, from: usize, length: usize): void {
  if (length >= 16) {
    copy(to, from, length & ~15);
    v128.store(to + length - 16, v128.load(from + length - 16));
  } else if (length >= 8) {
    store<u64>(to, load<u64>(from));
    store<u64>(to + length - 8, load<u64>(from + length - 8));
  } else if (length >= 4) {
    store<u32>(to, load<u32>(from));
    store<u32>(to + length - 4, load<u32>(from + length - 4));
  } else {
    for (let at: usize = 0; at < length; at++) store<u8>(to + at, load<u8>(from + at));
  }
}

// A length is stored seven bits to a byte, the lowest first. The top bit says that another byte follows.

export function lengthBytes(length: usize): usize {
  return (38 - clz<u32>(u32(length) | 1)) / 7;
}

/** Returns where it ends. */
export function writeLength(to: usize, length: usize): usize {
  for (; length > 0x7f; length >>>= 7) store<u8>(to++, length | 0x80);
  store<u8>(to, length);
  return to + 1;
}

export function readLength(from: usize): usize {
  let length: usize = load<u8>(from);
  if (length <= 0x7f) return length;
  length &= 0x7f;
  for (let shift: usize = 7; load<u8>(from++) > 0x7f; shift += 7) length |= usize(load<u8>(from) & 0x7f) << shift;
  return length;
}

/** Where the length that starts at `from` ends. */
export function afterLength(from: usize): usize {
  while (load<u8>(from) > 0x7f) from++;
  return from + 1;
}

/** WebAssembly has no prefetch. A load whose result ends up here is one that nothing waits for. */
export function keep(loaded: u32): void {
  store<u32>(results, loaded, 12);
}
