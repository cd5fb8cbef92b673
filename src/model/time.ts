// Durations as configuration writes them, and times as reports do.
const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** A timer that is set for longer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Milliseconds for `500ms` or `1h30m`, and null for what is no duration. */
export function parseDuration(text: string): number | null {
  if (text === "0") return 0;
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy)];
  if (text === "" || parts.map(([part]) => part).join("") !== text) return null;
  const total = parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
  return Math.min(total, LONGEST_TIMER_MS);
}

/** Like `parseDuration`, and a bare number is seconds. */
export function parseTimeout(text: string): number | null {
  return parseDuration(/^[\d.]+$/.test(text) ? `${text}s` : text);
}

export function formatDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)}ms` : `${Number((ms / 1000).toFixed(1))}s`;
}

/** Whether an ISO time is an instant, as against a local time in an unknown zone. */
export function hasOffset(time: string): boolean {
  return /(?:Z|[+-]\d\d:?\d\d)$/.test(time);
}
