import type { IdentityRef } from '../../api/index.js';
import { few } from '../../cloud/user-error.js';
import type { Project } from '../../cloud/project.js';
import { ownerOf, recordOf } from '../../cloud/ownership/record.js';
import type { CloudResource } from '../../cloud/resource-kind.js';
import { ownerOfClusterName } from '../../cloud/workload/cluster-name.js';
import { listLeftovers, type LeftoverKind } from '../../cloud/workload/leftovers.js';
import { CLOUDS_KEY, configFromSecret } from '../../controllers/credentials/secret.js';
import { OWNER_KINDS } from '../../controllers/kinds.js';
import { CREDENTIALS_LABEL, identityKey, type User } from '../../controllers/kubernetes/credential-users.js';
import { secrets, secretValue } from '../../controllers/kubernetes/other-kinds.js';
import type { ManagedObject } from '../../controllers/kubernetes/managed-object.js';
import { readClouds } from '../../openstack/clouds-yaml.js';
import type { CloudConfig } from '../../openstack/config.js';
import type { KubeClient } from '../../runtime/client.js';
import { messageOf } from '../../runtime/errors.js';
import { keyOf, titleOf } from '../../runtime/objects.js';
import { storedConfig, type Management } from '../shared/management.js';
import { listMarked, type Marked } from '../shared/marked.js';
import { progress } from '../shared/output.js';
import { call } from '../shared/session.js';

export interface Orphan {
  kind: LeftoverKind;
  resource: CloudResource;
  owner: string;
  project: Project;
  /** The object that its mark names, if that still exists. */
  object: string | undefined;
  /** The workload cluster that created it, if the manager did not. */
  workloadCluster?: string;
}

type Owner = User & ManagedObject;

async function listOwners(kube: KubeClient, namespace?: string): Promise<Owner[]> {
  const lists = OWNER_KINDS.map(({ resource }) => kube.list<Owner>(resource, { namespace }, call.signal));
  return (await Promise.all(lists)).flat();
}

/**
 * The credentials that objects name and, since an orphan's cluster may be gone, each Secret that the manager has used
 * and that holds a single cloud. Each comes as a function, so that one that is broken hides none of the others.
 */
export async function knownCredentials({ kube, namespace }: Management): Promise<(() => Promise<CloudConfig[]>)[]> {
  const named = new Map<string, { user: User; ref: IdentityRef }>();
  for (const user of await listOwners(kube, namespace)) {
    const ref = user.spec.identityRef;
    if (ref) named.set([identityKey(user, ref), ref.cloudName, ref.region].join(' '), { user, ref });
  }
  const inUse = new Set([...named.values()].map(({ user, ref }) => identityKey(user, ref)));
  const labelled = await kube.list(secrets, { namespace, labelSelector: CREDENTIALS_LABEL }, call.signal);
  const unnamed = labelled.filter(({ metadata }) => !inUse.has(`Secret:${keyOf(metadata)}`));
  return [
    ...[...named.values()].map(({ user, ref }) => async () => [await storedConfig(kube, user.metadata.namespace, ref)]),
    ...unnamed.map((secret) => () => {
      const { name } = secret.metadata;
      const names = [...readClouds(secretValue(secret, CLOUDS_KEY) ?? '', `Secret ${keyOf(secret.metadata)}`).keys()];
      const only = names.length === 1 ? names : [];
      return Promise.resolve(only.map((cloudName) => configFromSecret(secret, { type: 'Secret', name, cloudName })));
    }),
  ];
}

/** Owners are looked for in every namespace, and after the resources: an object has its record before its first create. */
export async function findOrphans(kube: KubeClient, projects: Project[]): Promise<Orphan[]> {
  const marked = await Promise.all(
    projects.map(async (project) => (await listMarked(project)).map((each) => ({ ...each, project }))),
  );
  const leftovers = await Promise.all(
    projects.map(async (project) => (await listLeftovers(project, call)).map((each) => ({ ...each, project }))),
  );
  const objects = await listOwners(kube);
  const recorded = new Set(objects.flatMap(({ status }) => Object.values(status?.ownership?.resources ?? {})));
  const owners = new Map<string, Owner>();
  for (const object of objects) {
    try {
      const record = recordOf(object);
      if (record) owners.set(ownerOf(object, record), object);
    } catch (error) {
      progress(`warning: what ${titleOf(object)} owns may look orphaned: ${messageOf(error)}`);
    }
  }

  const orphans: Orphan[] = [];
  const unfinished = new Set<string>();
  for (const each of marked.flat().filter(({ resource }) => !recorded.has(resource.id))) {
    const owner = owners.get(each.owner);
    if (owner && mayYetRecord(owner, each)) unfinished.add(titleOf(owner));
    else orphans.push({ ...each, object: owner && titleOf(owner) });
  }
  for (const { cluster, ...each } of leftovers.flat()) {
    const owner = ownerOfClusterName(cluster);
    if (owner && !owners.has(owner)) orphans.push({ ...each, owner, object: undefined, workloadCluster: cluster });
  }
  if (unfinished.size > 0)
    progress(`warning: left out is what these may be using and have yet to record: ${few([...unfinished].sort())}`);
  return orphans;
}

/** An object records what it has while it comes up, and again after a move or a restore has dropped its status. */
function mayYetRecord({ kind, status }: Owner, marked: Marked): boolean {
  const ownership = status?.ownership;
  if (marked.kind.originOf?.(marked.resource) === 'copy') return false;
  if (!ownership || ownership.unsettled?.slots?.includes(marked.slot)) return true;
  if (ownership.resources?.[marked.slot]) return false;
  const setsProvisioned = OWNER_KINDS.some((each) => each.resource.kind === kind && each.setsProvisioned);
  return setsProvisioned && !status.initialization?.provisioned;
}
