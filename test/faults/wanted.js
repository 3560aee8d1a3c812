// What the cloud and the objects look like when all is well. Each function lists the ways in which they do not.

import { dayTwoShortfalls } from './day-two.js';

const LABELLED = ['servers', 'volumes', 'ports', 'networks', 'loadBalancers'];

/** Every resource, as `kind name`, that the cluster should have. */
function inventory({ features, machines, pruned }, names) {
  if (pruned) return [];
  const { endpoint, bastion, serverGroups, dayTwo } = features;
  const { rules = { controlplane: bastion ? 7 : 6, worker: bastion ? 11 : 10 } } = features;
  const balanced = endpoint === 'load balancer';
  const hasControlPlane = [...machines.values()].some(({ controlPlane }) => controlPlane);
  const group = (role, count) => [`securityGroups ${names.securityGroup(role)}`, ...Array(count).fill('rules')];
  const machine = ([name, { controlPlane, volumes = [], trunk, pool }]) => [
    [`servers ${name}`, `ports ${name}-0`],
    volumes.map((volume) => `volumes ${name}-${volume}`),
    trunk && `trunks ${name}-0`,
    pool && 'floatingIPs',
    controlPlane && balanced && `members ${names.member(6443, name)}`,
  ];
  return [
    !dayTwo && [
      ['networks', 'subnets', 'routers'].map((kind) => `${kind} ${names.network}`),
      'ports network:router_interface',
    ],
    ['floatingIPs', group('controlplane', rules.controlplane), group('worker', rules.worker)],
    bastion && [group('bastion', 3), machine([names.bastion, { pool: true }])],
    balanced && [`loadBalancers ${names.loadBalancer}`, 'ports Octavia'],
    balanced && ['listeners', 'pools'].map((kind) => `${kind} ${names.listener(6443)}`),
    balanced && `monitors ${names.listener(6443)}${dayTwo ? '-readyz' : ''}`,
    endpoint === 'VIP' && `ports ${names.virtualIp}`,
    serverGroups && hasControlPlane && `serverGroups ${names.serverGroup('control-plane')}`,
    [...machines].map(machine),
  ]
    .flat(Infinity)
    .filter(Boolean);
}

const isServicePort = ({ device_owner = '' }) => /^(network:|Octavia)/.test(device_owner);

export function title(resource) {
  const name = isServicePort(resource) ? resource.device_owner : resource.name?.replace(/ capo-ts:.*/, '');
  return [resource.kind, name].join(' ').trim();
}

function differences(found, wanted) {
  const missing = [...wanted];
  const extra = found.filter((item) => !missing.includes(item) || !missing.splice(missing.indexOf(item), 1));
  return [...extra.map((item) => `unwanted ${item}`), ...missing.map((item) => `missing ${item}`)];
}

function labelFaults(resource, labels, strangers) {
  const theirs = strangers.tagsOn(resource.id);
  const plain = (items) => items.filter((item) => !item.startsWith('capo-ts:'));
  const pairs = (object) => Object.entries(object).map((entry) => entry.join('='));
  const { tags, metadata } = resource;
  return [
    ...(tags ? differences(plain(tags), [...pairs(labels), ...theirs]).map((text) => `${text} in tags`) : []),
    ...(metadata
      ? differences(plain(pairs(metadata)), [...pairs(labels), ...theirs.map((key) => `${key}=theirs`)])
      : []),
  ].map((text) => `${title(resource)}: ${text}`);
}

async function wiringFaults({ rig, cluster, strangers: { names } }, ours) {
  const one = (name) => ours.find((resource) => title(resource) === name);
  const addressOn = (port) => ours.find(({ kind, port_id }) => kind === 'floatingIPs' && port_id === port.id);
  const faults = [];
  const check = (holds, what) => holds || faults.push(`not so: ${what}`);

  const bastion = cluster.features.bastion ? [[names.bastion, { pool: true }]] : [];
  for (const [name, { volumes = [], trunk, pool }] of [...bastion, ...cluster.machines]) {
    const [server, port, member] = [`servers ${name}`, `ports ${name}-0`, `members ${names.member(6443, name)}`].map(
      one,
    );
    check(server.status === 'ACTIVE', `${name} is ACTIVE`);
    check(port.device_id === server.id, `${name} has its port`);
    check(!trunk || one(`trunks ${name}-0`).port_id === port.id, `${name} has its trunk`);
    check(!pool || addressOn(port), `${name} has its floating IP`);
    check(!member || member.address === port.fixed_ips[0].ip_address, `${name}'s member has its address`);
    for (const volume of volumes) {
      check(
        one(`volumes ${name}-${volume}`).attachments[0]?.server_id === server.id,
        `${name} has its ${volume} volume`,
      );
    }
    if (name === names.bastion) continue;
    const { spec, status } = await rig.get('OpenStackMachine', name);
    check(spec.providerID?.endsWith(server.id), `${name} has its server's providerID`);
    check(status?.hostID === server.hostId, `${name} has its server's hostId`);
    const { labels } = (await rig.get('Machine', name)).metadata;
    check(labels['topology.openstack.org/host-id'] === server.hostId, `Machine ${name} has its server's hostId`);
  }

  const host = (await rig.get('OpenStackCluster', 'demo')).spec.controlPlaneEndpoint?.host;
  const address = ours.find(({ floating_ip_address }) => host && floating_ip_address === host);
  const controlPlane = [...cluster.machines].filter(([, machine]) => machine.controlPlane);
  const targets = {
    'load balancer': ['ports Octavia'],
    VIP: [`ports ${names.virtualIp}`],
    'floating IP': controlPlane.map(([name]) => `ports ${name}-0`),
  }[cluster.features.endpoint].map((name) => one(name).id);
  check(address && (targets.length === 0 || targets.includes(address.port_id)), 'the endpoint leads to the API server');
  return faults;
}

async function objectFaults({ rig, cluster }) {
  const faults = cluster.leaving.map(([kind, name]) => `OpenStack${kind} ${name} is still there`);
  for (const [kind, name] of [...cluster.objects(), ...(cluster.pruned ? [['Secret', 'credentials']] : [])]) {
    const object = await rig.get(kind, name);
    const ready = object?.status?.conditions?.find(({ type }) => type === 'Ready');
    if (cluster.pruned && object) faults.push(`${kind} ${name} is held by ${object.metadata.finalizers}`);
    if (!cluster.pruned && ready?.status !== 'True') faults.push(`${kind} ${name} is not Ready: ${ready?.message}`);
  }
  return faults;
}

/** How far things are from what the user asked for. */
export async function shortfalls(run) {
  const { cluster, strangers } = run;
  const ours = run.ours();
  const basics = [
    ...differences(ours.map(title), inventory(cluster, strangers.names)),
    ...(await objectFaults(run)),
    ...((await cluster.workload?.shortfalls(cluster.pruned)) ?? []),
  ];
  if (basics.length > 0 || cluster.pruned) return basics;
  const labelled = ours.filter((resource) => LABELLED.includes(resource.kind) && !isServicePort(resource));
  const labelsOn = ({ name }) => ({
    ...cluster.labels,
    ...cluster.machines.get(name.replace(/-(0|root|etcd)$/, ''))?.labels,
  });
  return [
    ...labelled.flatMap((resource) => labelFaults(resource, labelsOn(resource), strangers)),
    ...(await wiringFaults(run, ours)),
    ...(cluster.features.dayTwo ? await dayTwoShortfalls(run) : []),
  ];
}
