import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { ROOT } from '#hack/lab/paths.js';
import { cluster, identityRef } from './manifests.js';

export const pages = [
  ...readdirSync(ROOT),
  ...readdirSync(join(ROOT, 'docs'), { recursive: true }).map((name) => join('docs', name)),
].filter((path) => path.endsWith('.md'));

/** Every YAML block in the docs. */
export const examples = pages.flatMap((page) => {
  const text = readFileSync(join(ROOT, page), 'utf8');
  return [...text.matchAll(/^ *```ya?ml\n(.*?)^ *```/gms)].map((match) => {
    const documents = parseAllDocuments(match[1]);
    return {
      page,
      where: `${page}:${text.slice(0, match.index).split('\n').length}`,
      errors: documents.flatMap(({ errors }) => errors.map(({ message }) => message)),
      objects: documents.map((document) => document.toJS()),
    };
  });
});

/** The objects on a page under docs/tasks, by kind, with the credentials that a test's world has. */
export function documented(task) {
  const objects = examples.filter(({ page }) => page === `docs/tasks/${task}.md`).flatMap((each) => each.objects);
  const usable = structuredClone(objects).map((object) =>
    object.spec?.identityRef ? { ...object, spec: { ...object.spec, identityRef } } : object,
  );
  return Object.fromEntries(usable.map((object) => [object.kind, object]));
}

/** The page's OpenStackCluster as it stands, and a Cluster for it. */
export function documentedCluster(task, options) {
  return [documented(task).OpenStackCluster, cluster({}, options)[1]];
}
