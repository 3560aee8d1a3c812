import type { MachineSpec, MachineTemplateStatus } from '../../api/index.js';
import type { Image } from '../../openstack/glance.js';
import type { Flavor } from '../../openstack/nova.js';

const ARCHITECTURES = new Map(
  Object.entries({
    x86_64: 'amd64',
    amd64: 'amd64',
    aarch64: 'arm64',
    arm64: 'arm64',
    ppc64le: 'ppc64le',
    s390x: 's390x',
  }),
);

/** An alias is the operator's free choice, so only one that says what it is counts. */
const GPU_VENDORS: [resource: string, alias: RegExp][] = [
  ['amd.com/gpu', /amd.*gpu|gpu.*amd|radeon|instinct|(^|[^a-z])mi\d{2,3}/i],
  ['nvidia.com/gpu', /gpu|nvidia|tesla|quadro|rtx|(^|[^a-z])(t4|l4|l40s?|a(2|10|16|30|40)|[abhpv][12]00)([^0-9]|$)/i],
];

type Capacity = NonNullable<MachineTemplateStatus['capacity']>;

/** What a Node made from this spec would offer, for the autoscaler to scale from zero. */
export function capacityOf(spec: MachineSpec, flavor: Flavor, extraSpecs: Record<string, string>): Capacity {
  const gib = (size: number) => (size > 0 ? `${size}Gi` : undefined);
  const sizes = {
    cpu: String(flavor.vcpus),
    memory: flavor.ram % 1024 === 0 ? gib(flavor.ram / 1024) : `${flavor.ram}Mi`,
    'ephemeral-storage': gib(flavor['OS-FLV-EXT-DATA:ephemeral']),
    storage: gib(spec.rootVolume?.sizeGiB ?? flavor.disk),
  };
  const known = Object.entries(sizes).flatMap(([name, size]): [string, string][] => (size ? [[name, size]] : []));
  return withEphemeralStorage({ ...Object.fromEntries(known), ...gpusOf(extraSpecs) });
}

/** With no ephemeral disk, pods' scratch space is on the root disk. Pods that request some wake no group without it. */
export function withEphemeralStorage(capacity: Capacity): Capacity {
  return capacity.storage === undefined ? capacity : { 'ephemeral-storage': capacity.storage, ...capacity };
}

export function nodeInfoOf(extraSpecs: Record<string, string>, image?: Image): MachineTemplateStatus['nodeInfo'] {
  const architecture = [image?.hw_architecture, image?.architecture, extraSpecs['capabilities:cpu_arch']]
    .map((name) => ARCHITECTURES.get(name?.toLowerCase() ?? ''))
    .find(Boolean);
  const operatingSystem = image?.os_type ? image.os_type.toLowerCase() : undefined;
  return (architecture ?? operatingSystem) ? { architecture, operatingSystem } : undefined;
}

function gpusOf(extraSpecs: Record<string, string>): Record<string, string> {
  const passedThrough = (extraSpecs['pci_passthrough:alias'] ?? '').split(',').map((entry) => entry.split(':'));
  const counts = new Map<string, number>();
  for (const [alias = '', text] of [...passedThrough, ['vgpu', extraSpecs['resources:VGPU']]]) {
    const resource = GPU_VENDORS.find(([, pattern]) => pattern.test(alias))?.[0];
    const count = Number(text);
    if (resource && count > 0) counts.set(resource, (counts.get(resource) ?? 0) + count);
  }
  return Object.fromEntries([...counts].map(([resource, count]) => [resource, String(count)]));
}
