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

export type FlavorWithSpecs = Flavor & { extraSpecs: Record<string, string> };

/** What a Node made from this spec is sure to offer, whichever of the flavors it gets. The autoscaler scales from zero by it. */
export function capacityOf(spec: MachineSpec, flavors: FlavorWithSpecs[]): Capacity {
  const all = flavors.map((flavor) => amountsOf(spec, flavor));
  const least = Object.keys(all[0] ?? {}).map((name) => ({
    name,
    amount: Math.min(...all.map((each) => each[name] ?? 0)),
  }));
  return Object.fromEntries(
    least.flatMap(({ name, amount }) => (amount > 0 ? [[name, quantityOf(name, amount)]] : [])),
  );
}

/** Memory is in MiB, and storage in GiB. */
function amountsOf(spec: MachineSpec, flavor: FlavorWithSpecs): Record<string, number> {
  const storage = spec.rootVolume?.sizeGiB ?? flavor.disk;
  return {
    cpu: flavor.vcpus,
    memory: flavor.ram,
    // With no ephemeral disk, pods' scratch space is on the root disk. Pods that request some wake no group without it.
    'ephemeral-storage': flavor['OS-FLV-EXT-DATA:ephemeral'] || storage,
    storage,
    ...gpusOf(flavor.extraSpecs),
  };
}

function quantityOf(name: string, amount: number): string {
  if (name === 'memory') return amount % 1024 === 0 ? `${amount / 1024}Gi` : `${amount}Mi`;
  return name.endsWith('storage') ? `${amount}Gi` : String(amount);
}

/** For a capacity that CAPO or an earlier release has stored. */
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

function gpusOf(extraSpecs: Record<string, string>): Record<string, number> {
  const passedThrough = (extraSpecs['pci_passthrough:alias'] ?? '').split(',').map((entry) => entry.split(':'));
  const counts = new Map<string, number>();
  for (const [alias = '', text] of [...passedThrough, ['vgpu', extraSpecs['resources:VGPU']]]) {
    const resource = GPU_VENDORS.find(([, pattern]) => pattern.test(alias))?.[0];
    const count = Number(text);
    if (resource && count > 0) counts.set(resource, (counts.get(resource) ?? 0) + count);
  }
  return Object.fromEntries(counts);
}
