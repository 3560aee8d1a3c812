import type { KubeClient } from '../../runtime/client.js';
import { hasStatus } from '../../runtime/errors.js';
import type { KubeObject } from '../../runtime/objects.js';
import { nodes } from '../kubernetes/other-kinds.js';
import { TOPOLOGY_HOST_LABEL } from '../kubernetes/host-labels.js';

/** The label's value by Node name. */
export type Hosts = Map<string, string | undefined>;

/** Stands for any value other than the wanted one. No label can have it. */
const WRONG = '?';
/** Up to this many, reading each Node costs less than a list of a cluster that may have thousands of others. */
const FEW_NODES = 10;

/** Which of the wanted Nodes have the wanted label. Nothing that the workload cluster sends is kept. */
export async function readHosts(workload: KubeClient, wanted: Hosts, signal: AbortSignal): Promise<Hosts> {
  const actual: Hosts = new Map();
  const selectors = wanted.size > FEW_NODES ? [undefined] : [...wanted.keys()].map(nameSelector);
  for (const fieldSelector of selectors) {
    for await (const { items } of workload.pages(nodes, { metadataOnly: true, fieldSelector }, signal)) {
      for (const { metadata } of items) {
        if (!wanted.has(metadata.name)) continue;
        const hostId = wanted.get(metadata.name);
        actual.set(metadata.name, metadata.labels?.[TOPOLOGY_HOST_LABEL] === hostId ? hostId : WRONG);
      }
      if (actual.size === wanted.size) return actual;
    }
  }
  return actual;
}

/** Returns the Node. One that has gone needs no label. */
export async function writeHost(
  workload: KubeClient,
  name: string,
  hostId: string | undefined,
  signal: AbortSignal,
): Promise<KubeObject | undefined> {
  const body = { metadata: { labels: { [TOPOLOGY_HOST_LABEL]: hostId ?? null } } };
  return workload.patch(nodes, { name }, body, signal).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
    return undefined;
  });
}

function nameSelector(name: string): string {
  return `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
}
