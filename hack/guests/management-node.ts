// The management cluster: one guest, on a network of its own in a project of its own.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import type { CommandAccess } from '../lab/control-plane.js';
import { KUBERNETES } from '../lab/tools.js';
import { eventually } from '../lab/wait.js';
import type { Cloud } from '../sim/cloud.js';
import type { Server } from '../sim/nova/model.js';
import { Guest } from './guest.js';
import { MANAGER_ARCHIVE } from './manager-image.js';
import { RUN } from './paths.js';

const NAME = 'management';

// There is one of each, and on busy cores it would lose its lease and exit.
const ALONE = { extraArgs: [{ name: 'leader-elect', value: 'false' }] };

const KUBEADM = [
  { kind: 'ClusterConfiguration', kubernetesVersion: `v${KUBERNETES}`, controllerManager: ALONE, scheduler: ALONE },
  { kind: 'InitConfiguration', nodeRegistration: { taints: [] } },
].map((document) => stringify({ apiVersion: 'kubeadm.k8s.io/v1beta4', ...document }));

const ipam = { type: 'host-local', subnet: '10.244.0.0/24' };
const CNI = {
  cniVersion: '1.0.0',
  name: 'pods',
  plugins: [{ type: 'bridge', isDefaultGateway: true, hairpinMode: true, ipMasq: true, ipam }],
};

const USER_DATA = `#cloud-config\n${stringify({
  write_files: [
    { path: '/etc/cni/net.d/10-pods.conflist', content: JSON.stringify(CNI) },
    { path: '/run/kubeadm.yaml', content: KUBEADM.join('---\n') },
  ],
  runcmd: ['kubeadm init --config /run/kubeadm.yaml && touch /run/initialized'],
})}`;

function createServer(cloud: Cloud): Server {
  const { state } = cloud;
  cloud.addProject(NAME);
  const create = (service: string, kind: string, fields: object): string => {
    const reply = cloud.call(service, 'POST', `/${kind}s`, { [kind]: { name: NAME, ...fields } }, { project: NAME });
    return z.record(z.string(), z.object({ id: z.string() })).parse(reply)[kind]?.id ?? '';
  };
  const network_id = create('network', 'network', { port_security_enabled: false });
  const subnet_id = create('network', 'subnet', { network_id, ip_version: 4, cidr: '10.0.0.0/24' });
  const [external] = state.networks.where({ 'router:external': true });
  const router = create('network', 'router', { external_gateway_info: { network_id: external?.id } });
  cloud.call('network', 'PUT', `/routers/${router}/add_router_interface`, { subnet_id }, { project: NAME });
  const id = create('compute', 'server', {
    flavorRef: cloud.addFlavor({ name: NAME, vcpus: 2, ram: 8192, disk: 20 }).id,
    imageRef: state.images.all()[0]?.id,
    networks: [{ uuid: network_id }],
    user_data: Buffer.from(USER_DATA).toString('base64'),
  });
  const server = state.servers.get(id);
  if (!server) throw new Error('the simulated cloud lost the management server');
  return server;
}

/** Kubernetes alone, with the manager's image at hand. */
export async function bootManagementNode(cloud: Cloud): Promise<CommandAccess> {
  const guest = new Guest(createServer(cloud));
  await eventually(() => guest.shell('test -e /run/cloud-init/result.json'), { timeoutMs: 600_000 });
  const kubeconfig = await guest.shell('test -e /run/initialized; cat /etc/kubernetes/admin.conf').catch(() => {
    throw new Error(`kubeadm failed on the management node. Its console:\n${guest.console()}`);
  });
  const access = { kubeconfig: join(RUN, `${NAME}.kubeconfig`), directory: RUN };
  writeFileSync(access.kubeconfig, kubeconfig, { mode: 0o600 });
  await guest.importImage(MANAGER_ARCHIVE);
  return access;
}
