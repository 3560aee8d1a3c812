const FIRST_MS = 250;

/** The delay after consecutive failures. It doubles up to `maxMs`, and has jitter to spread retries out. */
export function backoffMs(failures: number, maxMs: number): number {
  const base = Math.min(FIRST_MS * 2 ** (failures - 1), maxMs / 1.25);
  return base * (1 + Math.random() / 4);
}
