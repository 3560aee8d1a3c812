import { pino, type Level, type Logger } from 'pino';

export type { Logger };

/** One JSON object a line, on standard error. */
export function createLogger(level: Level | 'silent' = 'info'): Logger {
  return pino(
    { level, base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    process.stderr,
  );
}
