const FIRST_MS = 250;

/** The wait after so many failures in a row. It doubles up to `maxMs`, with jitter so that retries drift apart. */
export function backoffMs(failures: number, maxMs: number): number {
  const base = Math.min(FIRST_MS * 2 ** (failures - 1), maxMs / 1.25);
  return base * (1 + Math.random() / 4);
}
