// What the kernels and their callers agree on. Both compilers read this file, so it holds nothing but integers.
//
// Kernels work on batches of pairs. A batch is three arrays, and the bytes of its pairs lie elsewhere in the memory:
//
//   KEYS     a span for each pair: where its key starts and where it ends, as two u32
//   VALUES   a span for each pair
//   MARKS    a u32 for each pair, whose meaning is up to the kernel that wrote it

/** A batch counts as full from this many pairs. */
export const BATCH_PAIRS = 512;
/** A scanner finishes its 64 bytes first, so a full batch may have some more. */
export const MAX_BATCH_PAIRS = BATCH_PAIRS + 72;
export const SPAN_BYTES = 8;
export const KEYS = 0;
export const VALUES = MAX_BATCH_PAIRS * SPAN_BYTES;
export const MARKS = 2 * VALUES;
export const BATCH_BYTES = MARKS + MAX_BATCH_PAIRS * 4;

/** A kernel may read this far past the bytes that it is given, and write this far past the end of its region. */
export const PADDING_BYTES = 64;

/** Before each block of a run: the length of its records and their checksum, as two u32. */
export const BLOCK_HEADER_BYTES = 8;
/** The most that the two lengths of a record in a block take. */
export const MAX_LENGTHS_BYTES = 10;

// The state of a numeric aggregator is a row of doubles, its cells. Two bits for each cell, the first lowest, say how
// it takes in another. No such code is 0, so the codes also say how many cells there are.
export const SUM = 1;
export const MIN = 2;
export const MAX = 3;
export const CELL_BYTES = 8;
export const MAX_CELLS = 15;

// A line of text is printed by a list of instructions, each two u32: one of these, and its argument.
export const PRINT_END = 0;
/** The argument is the byte. */
export const PRINT_BYTE = 1;
/** The key's bytes. The argument holds three bytes that they must not have. */
export const PRINT_KEY = 2;
/** These take the cell whose number is the argument; or with FROM_KEY, the key in its sortable form. */
export const PRINT_LONG = 3;
export const PRINT_INT = 4;
export const PRINT_DATE = 5;
export const FROM_KEY = 255;
