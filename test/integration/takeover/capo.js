// Builds what CAPO leaves behind, in the cloud and in the management cluster. The names are spelt out here, and not
// taken from the product, so that the tests hold the product to them.

import { never } from '../../support/planes.js';
import { resourceOf } from '#hack/lab/kinds.js';
import * as manifests from '../../support/manifests.js';

const { GROUP, identityRef } = manifests;
const CREATED_BY = 'Created by cluster-api-provider-openstack';
const CAPO_LABEL = { 'cluster.x-k8s.io/provider': 'infrastructure-openstack' };

export const SERVER = { apiVersion: `${GROUP}/v1alpha1`, kind: 'OpenStackServer' };
export const POOL_REF = { apiGroup: GROUP, kind: 'OpenStackFloatingIPPool', name: 'pool' };

export const serverDefinition = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `openstackservers.${GROUP}` },
  spec: {
    group: GROUP,
    scope: 'Namespaced',
    names: { kind: SERVER.kind, plural: 'openstackservers' },
    versions: [
      {
        name: 'v1alpha1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

export const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'capo-controller-manager', labels: CAPO_LABEL },
  spec: {
    selector: { matchLabels: CAPO_LABEL },
    template: { metadata: { labels: CAPO_LABEL }, spec: { containers: [{ name: 'manager', image: 'capo' }] } },
  },
};

export const webhooks = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'capo-validating-webhook-configuration', labels: CAPO_LABEL },
};

export function roleBinding(namespace) {
  const group = 'rbac.authorization.k8s.io';
  return {
    apiVersion: `${group}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: 'capo-manager-rolebinding', labels: CAPO_LABEL },
    roleRef: { apiGroup: group, kind: 'ClusterRole', name: 'capo-manager-role' },
    subjects: [{ kind: 'ServiceAccount', name: 'capo-manager', namespace }],
  };
}

export function lease(leaseDurationSeconds) {
  const renewTime = new Date().toISOString().replace('Z', '000Z');
  return {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { name: 'controller-leader-election-capo' },
    spec: { holderIdentity: 'capo', renewTime, leaseDurationSeconds },
  };
}

const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => [{ apiVersion, kind, name, uid }];
const summary = ({ id, name }) => ({ id, name });
const conditions = (...types) =>
  types.map((type) => ({ type, status: 'True', reason: 'Ready', lastTransitionTime: '2025-01-01T00:00:00Z' }));

export const neutron = (t, kind, fields) => t.api.create('network', `/${kind.replace('_', '-')}s`, kind, fields);

export function floatingIp(t, fields) {
  const [external] = t.cloud.state.networks.where({ 'router:external': true });
  return neutron(t, 'floatingip', { floating_network_id: external.id, ...fields });
}

async function store(t, [object, ...owners], status) {
  object.metadata.finalizers = [`${object.kind.toLowerCase()}.${GROUP}`];
  await t.apply(object, owners);
  return t.patch(object.kind, object.metadata.name, { status }, { subresource: 'status' });
}

function reaches(t, table, id, field, value) {
  return t.eventually(() => {
    if (t.cloud.state[table].get(id)[field] !== value) throw new Error(`${id} is not ${value}`);
  });
}

/** `recorded: false` is a cluster that CAPO left before it could write its status. */
export async function cluster(t, name, spec = {}, { recorded = true } = {}) {
  const qualified = `${t.namespace}-${name}`;
  const common = { name: `k8s-clusterapi-cluster-${qualified}`, description: `${CREATED_BY} cluster ${qualified}` };
  const [external] = t.cloud.state.networks.where({ 'router:external': true });
  const network = await neutron(t, 'network', { name: common.name });
  const subnet = await neutron(t, 'subnet', { ...common, network_id: network.id, cidr: '10.6.0.0/24', ip_version: 4 });
  const router = await neutron(t, 'router', { ...common, external_gateway_info: { network_id: external.id } });
  await t.api.put('network', `/routers/${router.id}/add_router_interface`, { subnet_id: subnet.id });
  const group = async (role) =>
    summary(await neutron(t, 'security_group', { name: `k8s-cluster-${qualified}-secgroup-${role}` }));
  const status = {
    initialization: { provisioned: true },
    conditions: conditions('Ready', 'NetworkReady'),
    externalNetwork: summary(external),
    network: { ...summary(network), subnets: [{ ...summary(subnet), cidr: subnet.cidr }] },
    router: summary(router),
    controlPlaneSecurityGroup: await group('controlplane'),
    workerSecurityGroup: await group('worker'),
    bastionSecurityGroup: spec.bastion && (await group('bastion')),
  };

  const balancer = spec.apiServer?.managedLoadBalancer && (await loadBalancer(t, common, subnet));
  const named = spec.apiServer?.floatingIP;
  const host =
    named ??
    (await floatingIp(t, { description: common.description, port_id: balancer?.vip_port_id })).floating_ip_address;
  status.apiServerManagedLoadBalancer = balancer && {
    ...summary(balancer),
    ip: host,
    internalIP: balancer.vip_address,
  };
  const whole = { ...spec, controlPlaneEndpoint: recorded ? { host, port: 6443 } : undefined };
  const object = await store(
    t,
    manifests.cluster(whole, { name, labels: { team: 'web' } }),
    recorded ? status : undefined,
  );
  return { name, object, network, balancer, description: common.description };
}

async function loadBalancer(t, { name: network, description }, subnet) {
  const fields = { name: `${network}-kubeapi`, description, vip_subnet_id: subnet.id };
  const balancer = await t.api.create('load-balancer', '/lbaas/loadbalancers', 'loadbalancer', fields);
  const add = async (kind, fields) => {
    await reaches(t, 'loadBalancers', balancer.id, 'provisioning_status', 'ACTIVE');
    return t.api.create('load-balancer', `/lbaas/${kind}s`, kind, { name: `${balancer.name}-6443`, ...fields });
  };
  const listener = await add('listener', { loadbalancer_id: balancer.id, protocol: 'TCP', protocol_port: 6443 });
  const pool = await add('pool', { listener_id: listener.id, protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN' });
  await add('healthmonitor', {
    pool_id: pool.id,
    type: 'TCP',
    delay: 10,
    timeout: 5,
    max_retries: 5,
    max_retries_down: 3,
  });
  await reaches(t, 'loadBalancers', balancer.id, 'provisioning_status', 'ACTIVE');
  return balancer;
}

/** The cloud's side of a server. `booted: false` stops after its port and volumes. */
export async function server(t, { network }, name, spec = {}, { booted = true } = {}) {
  const imageRef = t.cloud.state.images.where({ name: manifests.IMAGE })[0].id;
  const { flavors } = await t.api.get('compute', '/flavors');
  const port = await neutron(t, 'port', { name: `${name}-0`, network_id: network.id });
  if (spec.trunk) await neutron(t, 'trunk', { name: port.name, port_id: port.id });
  const root = { name: `${name}-root`, description: `Root volume for ${name}`, size: 1, imageRef };
  const volume = spec.rootVolume && (await t.api.create('volume', '/volumes', 'volume', root));
  if (volume) await reaches(t, 'volumes', volume.id, 'status', 'available');
  if (!booted) return { port, volume };

  const device = { source_type: 'volume', destination_type: 'volume', boot_index: 0, delete_on_termination: true };
  const { id } = await t.api.create('compute', '/servers', 'server', {
    name,
    flavorRef: flavors[0].id,
    networks: [{ port: port.id }],
    tags: spec.tags,
    ...(volume ? { block_device_mapping_v2: [{ ...device, uuid: volume.id }] } : { imageRef }),
  });
  await reaches(t, 'servers', id, 'status', 'ACTIVE');
  return { id, port, volume };
}

export function serverRecord(t, name, owner, spec = {}, status = {}) {
  const metadata = {
    name,
    namespace: t.namespace,
    finalizers: [`openstackserver.${GROUP}`],
    ownerReferences: owner && ownedBy(owner),
  };
  return t.kube.create(resourceOf(SERVER.kind, SERVER.apiVersion), { metadata, spec, status }, never);
}

function statusOf({ id, port }, recorded = true) {
  const resolved = { ports: [{ name: port.name, networkID: port.network_id }] };
  return recorded ? { resolved, instanceID: id, resources: { ports: [{ id: port.id }] } } : { resolved };
}

export async function machine(t, home, name, spec = {}, { recorded = true, booted, controlPlane } = {}) {
  const made = await server(t, home, name, spec, { booted });
  const up = recorded && made.id;
  const objects = manifests.machine(
    name,
    { ...spec, providerID: up ? `openstack:///${made.id}` : undefined },
    { cluster: home.name, controlPlane },
  );
  const status = {
    initialization: { provisioned: true },
    conditions: conditions('Ready', 'InstanceReady', 'APIServerIngressReadyCondition'),
  };
  const object = await store(t, objects, up ? status : undefined);
  const record = await serverRecord(t, name, object, spec, statusOf(made, recorded));
  if (controlPlane) {
    const [pool] = await t.api.list('load-balancer', `/lbaas/pools?loadbalancer_id=${home.balancer.id}`, 'pools');
    const member = { name: `${pool.name}-${name}`, address: made.port.fixed_ips[0].ip_address, protocol_port: 6443 };
    await t.api.create('load-balancer', `/lbaas/pools/${pool.id}/members`, 'member', member);
  }
  return { ...made, record };
}

export async function bastion(t, home) {
  const name = `${home.name}-bastion`;
  const made = await server(t, home, name);
  const { floating_ip_address: floatingIP } = await floatingIp(t, {
    description: home.description,
    port_id: made.port.id,
  });
  const status = { bastion: { id: made.id, name, floatingIP } };
  await t.patch('OpenStackCluster', home.name, { status }, { subresource: 'status' });
  await serverRecord(t, name, home.object, {}, statusOf(made));
  return made;
}

export const poolAddress = (t, port) =>
  floatingIp(t, { description: `${CREATED_BY} OpenStackFloatingIPPool pool`, port_id: port?.id });

export function pool(t, spec, status) {
  const object = manifests.infrastructure(POOL_REF.kind, POOL_REF.name, {
    identityRef,
    reclaimPolicy: 'Delete',
    ...spec,
  });
  return store(t, [object], { ...status, conditions: conditions('OpenstackFloatingIPPoolReadyCondition') });
}

/** Gives a machine an address from the pool, through a claim that its OpenStackServer owns. */
export async function claim(t, { record }, { floating_ip_address: address }) {
  const name = `${record.metadata.name}-floating-ip-address`;
  const create = (kind, owner, finalizer, spec) =>
    t.kube.create(
      resourceOf(kind),
      { metadata: { name, namespace: t.namespace, ownerReferences: ownedBy(owner), finalizers: [finalizer] }, spec },
      never,
    );
  const claimed = await create('IPAddressClaim', record, `openstackmachine.${GROUP}/ip-claim`, { poolRef: POOL_REF });
  await create('IPAddress', claimed, `openstackfloatingippool.${GROUP}/delete-floating-ip`, {
    address,
    prefix: 32,
    claimRef: { name },
    poolRef: POOL_REF,
  });
  await t.patch('IPAddressClaim', name, { status: { addressRef: { name } } }, { subresource: 'status' });
  return claimed;
}
