// The part of the tree for the workload cluster: its credential, and what has its name in a mark.
import type { OpenStackCluster } from '../../api/index.js';
import { ownerOf, recordOf } from '../../cloud/ownership/record.js';
import type { Project } from '../../cloud/project.js';
import { workloadClusterName } from '../../cloud/workload/cluster-name.js';
import { listLeftovers } from '../../cloud/workload/leftovers.js';
import { isCredentialSlot } from '../../controllers/cluster/workload/application-credential.js';
import { OpenStackError } from '../../openstack/errors.js';
import { nameOf } from '../shared/marked.js';
import { call } from '../shared/session.js';
import { asWarning, MANAGER_REPAIRS, missing, nodeOf, UNSEEN, type Node } from './node.js';
import type { Entry } from './tree.js';

/** It costs several lists, so only a cluster that sets one of the fields has it. */
export async function workloadOf(cluster: OpenStackCluster, project: Project, credentials: Entry[]): Promise<Node[]> {
  const { workloadCloudConfig, workloadCleanup } = cluster.spec;
  const record = recordOf(cluster);
  if (!record || !(workloadCloudConfig ?? workloadCleanup ?? credentials[0])) return [];
  const name = workloadClusterName(cluster.metadata.name, ownerOf(cluster, record));
  const leftovers = (await listLeftovers(project, call)).filter((each) => each.cluster === name);
  const children = [
    ...(await credentialsOf(cluster, project, credentials)),
    ...leftovers.map(({ kind, resource, field }) =>
      nodeOf(kind.noun, `${nameOf(resource)} (${workloadCleanup?.[field] ?? 'Retain'})`, resource),
    ),
  ];
  return [{ kind: 'workload cluster', name, state: '', children }];
}

/** The object without the record of its credentials, which are looked up here and not with its other resources. */
export function withoutCredentials(cluster: OpenStackCluster): OpenStackCluster {
  const ownership = cluster.status?.ownership;
  if (!ownership?.resources) return cluster;
  const resources = Object.fromEntries(Object.entries(ownership.resources).filter(([slot]) => !isCredentialSlot(slot)));
  return { ...cluster, status: { ...cluster.status, ownership: { ...ownership, resources } } };
}

async function credentialsOf({ status }: OpenStackCluster, project: Project, listed: Entry[]): Promise<Node[]> {
  const unlisted = Object.entries(status?.ownership?.resources ?? {})
    .filter(([slot]) => isCredentialSlot(slot) && !listed.some((each) => each.slot === slot))
    .map(([, id]) => readCredential(project, id));
  return [...listed.map(({ node }) => node), ...(await Promise.all(unlisted))];
}

/** Keystone shows a credential only to its own user, so with another login the recorded id is all that is known. */
async function readCredential({ caches }: Project, id: string): Promise<Node> {
  const { kind } = caches.applicationCredentials;
  const unseen = { kind: kind.noun, name: '', id, state: UNSEEN, children: [] };
  try {
    const credential = await kind.get(id, call);
    return credential ? nodeOf(kind.noun, credential.name, credential) : asWarning(missing(unseen, MANAGER_REPAIRS));
  } catch (error) {
    if (error instanceof OpenStackError) return unseen;
    throw error;
  }
}
