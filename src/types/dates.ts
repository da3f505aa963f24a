const DAY_MS = 86_400_000;
const CACHED_DAYS = 4096;
const TWO_DIGITS = Array.from({ length: 100 }, (_, n) => (n < 10 ? `0${n}` : `${n}`));

/** The start of the text of some days that have been printed. */
const days = new Map<number, string>();

/** What `toISOString` gives, at a third of its cost. */
export function isoText(milliseconds: number): string {
  const day = Math.floor(milliseconds / DAY_MS);
  let start = days.get(day);
  if (start === undefined) {
    if (days.size === CACHED_DAYS) days.clear();
    start = new Date(day * DAY_MS).toISOString().slice(0, -"00:00:00.000Z".length);
    days.set(day, start);
  }
  const time = (milliseconds - day * DAY_MS) | 0;
  const digitsOf = (unit: number, units: number): string => TWO_DIGITS[((time / unit) | 0) % units]!;
  return `${start}${digitsOf(3_600_000, 24)}:${digitsOf(60_000, 60)}:${digitsOf(1000, 60)}.${digitsOf(10, 100)}${time % 10}Z`;
}
