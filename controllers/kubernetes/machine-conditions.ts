// What Cluster API says in a Machine's conditions about its Node and its etcd member.
import { conditionOf } from '../../api/validation/evidence.js';
import type { Machine } from './other-kinds.js';

export const NODE_READY = 'NodeReady';
/** Only a KubeadmControlPlane sets it. */
export const ETCD_HEALTHY = 'EtcdMemberHealthy';

/** The name of the Machine's Node, while that exists. Cluster API keeps the reference to one that has been deleted. */
export function nodeNameOf(machine: Machine): string | undefined {
  return conditionOf(machine, NODE_READY)?.reason === 'NodeDeleted' ? undefined : machine.status?.nodeRef?.name;
}

export const hasReadyNode = (machine: Machine) => conditionOf(machine, NODE_READY)?.status === 'True';

/**
 * When the Node stopped being Ready, if it has. The other reasons mean that Cluster API cannot see it. A kubelet that
 * waits for its CNI, as every new one does, has not stopped.
 */
export function notReadySince(machine: Machine): number | undefined {
  const { reason = '', message = '', lastTransitionTime = '' } = conditionOf(machine, NODE_READY) ?? {};
  const isNotReady =
    ['NodeNotReady', 'NodeReadyUnknown'].includes(reason) && !message.includes('NetworkPluginNotReady');
  return isNotReady ? Date.parse(lastTransitionTime) : undefined;
}
