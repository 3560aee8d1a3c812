/** Exit codes, as `kubectl diff` has them. A command that throws could not run. */
export const EXIT = { ok: 0, foundProblems: 1, couldNotRun: 2 } as const;
