import { formatPath, valueAt, type Path } from '../../api/json.js';
import type { Place, Source } from './manifest-files.js';

/** A field of a manifest. */
export interface Where extends Place {
  /** Such as `OpenStackCluster/demo`. */
  object?: string;
  field?: string;
}

export interface Finding extends Where {
  severity: 'error' | 'warning';
  message: string;
}

/** What a check has found, each thing once however many machines it concerns. */
export class Findings {
  readonly #all = new Map<string, Finding>();

  error(where: Where, message: string): void {
    this.#add({ severity: 'error', ...where, message });
  }

  warning(where: Where, message: string): void {
    this.#add({ severity: 'warning', ...where, message });
  }

  /** In the order of the files. */
  list(): Finding[] {
    return [...this.#all.values()].sort((a, b) => byPlace(a, b) || a.message.localeCompare(b.message));
  }

  #add(finding: Finding): void {
    this.#all.set(JSON.stringify(finding), finding);
  }
}

export function byPlace(a: Place, b: Place): number {
  return a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0);
}

export function whereIn(source: Source, ...path: Path): Where {
  const parts = [source.object.kind, valueAt(source.object, 'metadata', 'name')];
  const object = parts.filter((part) => typeof part === 'string').join('/');
  return { ...source.placeOf(path), object, field: formatPath(path) || undefined };
}
