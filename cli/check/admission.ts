// Runs the checks of the API server and the webhook on each object, without a cluster.
import { pathInV1beta1 } from '../../api/conversion/moves.js';
import { formatPath, isList, isObject, type Path } from '../../api/json.js';
import { V1BETA1 } from '../../api/resources.js';
import { readManifest, validateObject, type StoredManifest } from '../../api/validate.js';
import type { Source } from './manifest-files.js';
import { whereIn, type Findings, type Where } from './findings.js';
import { applyEdit, startsWith } from './json-patch.js';
import type { Problem } from './problems.js';

/** An object as written or, for a ClusterClass, as patched. */
export interface Submitted extends Source {
  /** Fields whose real value cannot be worked out here. */
  unknown?: Path[];
  /** Where the value of a field came from, if that is another object. */
  originOf?(path: Path): Where | undefined;
}

/** A part of a manifest in the stored version, which knows where each of its fields was written. */
export interface Located<Spec> {
  spec: Spec;
  at(...path: Path): Where;
  /** False for a field that holds a placeholder, and so is not worth looking up. */
  isKnown(...path: Path): boolean;
}

export type Admitted = Located<StoredManifest>;

const VARIABLE = /\$\{[A-Z_][A-Z0-9_]*(:?[-=][^}]*)?\}/;

/** Reports an object's errors. Returns its valid fields, so that their references can be checked too. */
export function admit(written: Submitted, findings: Findings): Admitted | undefined {
  const { object } = written;
  const unknown = [...(written.unknown ?? [])];
  const where = (path: Path): Where => written.originOf?.(path) ?? whereIn(written, ...path);
  for (const [path, variable] of variablesIn(object.spec, ['spec'])) {
    findings.error(where(path), `${variable} was never substituted; check the output of "clusterctl generate"`);
    unknown.push(path);
  }
  const problems = validateObject(object);
  for (const { path, message } of problems) {
    if (unknown.some((prefix) => startsWith(path, prefix))) continue;
    // At a variable or a patch, the message has to name the field that it is about.
    const subject = `once patched into ${whereIn(written).object ?? ''}, ${formatPath(path)}`;
    const separator = /^(is|must|needs) /.test(message) ? ' ' : ': ';
    findings.error(where(path), written.originOf?.(path) ? subject + separator + message : message);
  }

  const usable = structuredClone(object);
  for (const { path } of problems.toReversed()) applyEdit(usable, 'remove', path);
  const stored = readManifest(object) ?? readManifest(usable);
  if (!stored) return undefined;

  unknown.push(...problems.map(({ path }) => path));
  const asWritten = (path: Path): Path => (object.apiVersion === V1BETA1 ? pathInV1beta1(stored.kind, path) : path);
  return {
    spec: stored,
    at: (...path) => where(asWritten(path)),
    isKnown: (...path) =>
      !unknown.some((other) => startsWith(asWritten(path), other) || startsWith(other, asWritten(path))),
  };
}

/** The part of `parent` at `prefix`, whose value is `spec`. */
export function within<Spec>(parent: Located<unknown>, prefix: Path, spec: Spec): Located<Spec> {
  return {
    spec,
    at: (...path) => parent.at(...prefix, ...path),
    isKnown: (...path) => parent.isKnown(...prefix, ...path),
  };
}

/** Turns problems into findings, except at a field that holds a placeholder. */
export function report(findings: Findings, located: Located<unknown>, problems: Iterable<Problem>): void {
  for (const { severity, path, message } of problems) {
    if (located.isKnown(...path)) findings[severity](located.at(...path), message);
  }
}

function variablesIn(value: unknown, path: Path): [Path, string][] {
  if (isList(value)) return value.flatMap((item, index) => variablesIn(item, [...path, index]));
  if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => variablesIn(item, [...path, key]));
  const variable = typeof value === 'string' ? VARIABLE.exec(value)?.[0] : undefined;
  return variable ? [[path, variable]] : [];
}
