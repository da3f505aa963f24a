// How write.csv quotes cells.
//
// read.csv passes over rows of empty cells and refuses a repeated header, as files from elsewhere need. A record that
// looks like either is told apart by one pair of quotes that it does not need, which changes nothing for other readers.

/** Quoting every usual separator leaves a reader in no doubt about the real one. */
const NEEDS_QUOTES = /[",;|\t\r\n]|^\s|\s$/;

export const quoted = (cell: string): string => `"${cell.replaceAll('"', '""')}"`;

function quotedIfNeeded(cell: string, separator: string): string {
  return NEEDS_QUOTES.test(cell) || cell.includes(separator) ? quoted(cell) : cell;
}

/** An empty name is quoted, to tell it from a column without one. */
export function headerLine(names: readonly string[], separator: string): string {
  return names.map((name) => quotedIfNeeded(name, separator) || '""').join(separator) || '""';
}

export function recordLine(cells: readonly string[], separator: string, names: readonly string[] = []): string {
  const fields = cells.map((cell) => quotedIfNeeded(cell, separator));
  if (!cells[0] && cells.every((cell) => cell === "")) {
    fields[0] = '""';
  } else if (cells[0] === names[0] && cells.every((cell, i) => cell === names[i])) {
    const plain = cells.findIndex((cell, i) => cell !== "" && cell === fields[i]);
    if (plain >= 0) fields[plain] = quoted(cells[plain]!);
  }
  return fields.join(separator);
}
