// Reads objects in their storage version. CAPO v0.14 serves no other version, and the conversion webhook is down
// between the removal of one provider and the start of the next.
import { convert } from '../../api/conversion/convert.js';
import { kinds } from '../../api/kinds.js';
import { GROUP } from '../../api/resources.js';
import type { KubeClient } from '../../runtime/client.js';
import { resource, type KubeObject, type Resource } from '../../runtime/objects.js';
import type { Management } from '../shared/management.js';
import { call } from '../shared/session.js';

interface Definition extends KubeObject {
  spec: { versions: { name: string; storage: boolean }[] };
  status?: { storedVersions?: string[] };
}

const definitions = resource<Definition>('apiextensions.k8s.io/v1', 'CustomResourceDefinition', false);

function definitionOf(kube: KubeClient, plural: string): Promise<Definition | undefined> {
  return kube.get(definitions, { name: `${plural}.${GROUP}` }, call.signal);
}

export async function listStored<T extends KubeObject>(management: Management, kind: Resource<T>): Promise<T[]> {
  const { kube, namespace } = management;
  const version = (await definitionOf(kube, kind.plural))?.spec.versions.find(({ storage }) => storage)?.name;
  if (!version) return [];
  const asStored = { ...kind, apiVersion: `${GROUP}/${version}` };
  const stored = await kube.list<KubeObject>(asStored, { namespace }, call.signal);
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- what the API server would get from our webhook
  return stored.map((object) => convert({ ...object }, kind.apiVersion) as unknown as T);
}

/** The API server refuses a CRD that lacks a version in which objects may still be stored. */
export async function retiredVersions(kube: KubeClient): Promise<{ definition: Definition; versions: string[] }[]> {
  const found = [];
  for (const { plural, versions: served } of kinds) {
    const definition = await definitionOf(kube, plural);
    const stored = definition?.status?.storedVersions ?? [];
    const versions = stored.filter((version) => !served.some(({ name }) => name === version));
    if (definition && versions.length > 0) found.push({ definition, versions });
  }
  return found;
}
