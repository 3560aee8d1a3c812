/** These are the exit codes of `kubectl diff`. A command that throws exits with `couldNotRun`. */
export const EXIT = { ok: 0, foundProblems: 1, couldNotRun: 2 } as const;
