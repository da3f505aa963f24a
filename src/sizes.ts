export const KiB = 2 ** 10;
export const MiB = 2 ** 20;

const UNITS = "kmgtpe";

/** Reads a size as Hadoop spells it, such as `512m`, and as people do, such as `1.5 GB`. Units are powers of 1024. */
export function parseSize(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([kmgtpe])i?)?b?$/.exec(text.trim().toLowerCase());
  return match ? Math.floor(Number(match[1]) * KiB ** (match[2] ? UNITS.indexOf(match[2]) + 1 : 0)) : undefined;
}

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length);
  if (power === 0) return `${Math.round(bytes)} B`;
  return `${Number((bytes / KiB ** power).toFixed(1))} ${UNITS[power - 1]!.toUpperCase()}iB`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 59.5) return `${seconds < 10 ? seconds.toFixed(seconds < 1 ? 2 : 1) : Math.round(seconds)} s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
