// What a rule finds in a spec, before it is placed in a file.
import type { Path } from '../../api/json.js';
import type { Finding } from './findings.js';

export interface Problem {
  /** An error is for what every cloud refuses. A warning is for what depends on its settings or policy. */
  severity: Finding['severity'];
  path: Path;
  message: string;
}

export const error = (path: Path, message: string): Problem => ({ severity: 'error', path, message });
export const warning = (path: Path, message: string): Problem => ({ severity: 'warning', path, message });

export function* under(prefix: Path, problems: Iterable<Problem>): Iterable<Problem> {
  for (const problem of problems) yield { ...problem, path: [...prefix, ...problem.path] };
}
