import { z } from 'zod';
import { MARK_PREFIX } from '../../api/mark.js';
import { openStackClusters, openStackMachines } from '../../api/resources.js';
import { currentScreen, table } from '../../cli/shared/table.js';
import { printable } from '../../cli/shared/terminal.js';
import type { KubeClient } from '../../runtime/client.js';
import type { KubeObject } from '../../runtime/objects.js';
import { resourceOf } from '../lab/kinds.js';
import { nodeName } from '../lab/kubelet.js';
import type { OpenStackApi } from '../lab/openstack-api.js';

const HOST_LABEL = 'topology.openstack.org/host-id';

interface Machine extends KubeObject {
  spec: { providerID?: string };
  status?: { phase?: string };
}

const serverAnswer = z.object({ server: z.object({ hostId: z.string(), tags: z.array(z.string()) }) });

/** One machine, as Kubernetes and Nova each tell it. */
export interface Row {
  machine: string;
  phase: string;
  server: string;
  tags: string[];
  /** Nova's, and only once the OpenStackMachine, the Machine and the Node all agree with it. */
  hostId?: string;
}

export async function machineRows(kube: KubeClient, api: OpenStackApi, signal: AbortSignal): Promise<Row[]> {
  const machines = await kube.list(resourceOf<Machine>('Machine'), { namespace: 'default' }, signal);
  return Promise.all(
    machines.map(async ({ metadata, spec, status }): Promise<Row> => {
      const row = {
        machine: metadata.name,
        phase: status?.phase ?? '',
        server: spec.providerID?.split('/').pop() ?? '',
      };
      if (!row.server) return { ...row, tags: [] };
      const { server } = serverAnswer.parse(await api.get('compute', `/servers/${row.server}`));
      const infrastructure = await kube.get(openStackMachines, metadata, signal);
      const node = await kube.get(resourceOf('Node'), { name: nodeName(metadata) }, signal);
      const told = [infrastructure?.status?.hostID, metadata.labels?.[HOST_LABEL], node?.metadata.labels?.[HOST_LABEL]];
      return {
        ...row,
        tags: server.tags.filter((tag) => !tag.startsWith(MARK_PREFIX)).sort(),
        hostId: told.every((each) => each === server.hostId) ? server.hostId : undefined,
      };
    }),
  );
}

export const short = (id = ''): string => id.slice(0, 8);

export function drawRows(rows: Row[]): string {
  const cells = rows.map((row) => [row.machine, row.phase, short(row.server), short(row.hostId), row.tags.join(' ')]);
  return table(currentScreen(), ['MACHINE', 'PHASE', 'SERVER', 'HOSTID', 'TAGS'], cells, ['TAGS']).join('\n');
}

/** Why each cluster and machine that is not ready is not. */
export async function obstacles(kube: KubeClient, signal: AbortSignal): Promise<string[]> {
  const objects = [
    ...(await kube.list(openStackClusters, {}, signal)),
    ...(await kube.list(openStackMachines, {}, signal)),
  ];
  return objects.flatMap(({ kind, metadata, status }) => {
    const ready = status?.conditions?.find(({ type }) => type === 'Ready');
    return ready?.status === 'False' ? [printable(`${kind} ${metadata.name}: ${ready.message || ready.reason}`)] : [];
  });
}
