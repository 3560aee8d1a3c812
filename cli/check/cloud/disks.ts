// Whether a machine's image and disks fit its flavor and its root volume, by the rules of Nova and Cinder.
import { sum } from 'es-toolkit/math';
import type { MachineSpec } from '../../../api/index.js';
import type { Image } from '../../../openstack/glance.js';
import type { Flavor } from '../../../openstack/nova.js';
import { error, warning, type Problem } from '../problems.js';
import { forAdministrators } from './policy.js';

/** The states on the way to `active`. */
const ARRIVING = ['queued', 'saving', 'uploading', 'importing'];

const inGiB = (bytes: number): number => Math.ceil(bytes / 2 ** 30);
const titleOf = (noun: string, { id, name }: { id: string; name: string }): string =>
  `${noun} ${name ? JSON.stringify(name) : id}`;

export function* imageProblems(image: Image): Iterable<Problem> {
  if (image.status === 'active') return;
  const state = `${titleOf('image', image)} is ${image.status}`;
  yield ARRIVING.includes(image.status)
    ? warning(['image'], `${state}; machines wait until it is active`)
    : error(['image'], `${state}, so nothing can boot from it; choose another, or have its owner make it active`);
}

export function* rootVolumeProblems(sizeGiB: number, image: Image): Iterable<Problem> {
  const least = Math.max(image.min_disk, inGiB(image.size), inGiB(image.virtual_size));
  if (sizeGiB >= least) return;
  const message = `${titleOf('image', image)} needs a disk of ${least} GiB, but the root volume has ${sizeGiB}`;
  yield error(['rootVolume', 'sizeGiB'], `${message}; raise it to at least ${least}`);
}

export function* memoryProblems(flavor: Flavor, image: Image): Iterable<Problem> {
  if (flavor.ram >= image.min_ram) return;
  const message = `${titleOf('image', image)} needs ${image.min_ram} MiB of RAM, but ${titleOf('flavor', flavor)} has ${flavor.ram}`;
  yield error(['flavor'], `${message}; choose a larger flavor`);
}

/** For a machine without a root volume. */
export function* rootDiskProblems(flavor: Flavor, image: Image | undefined): Iterable<Problem> {
  const name = titleOf('flavor', flavor);
  if (flavor.disk === 0) {
    yield forAdministrators(['flavor'], `boot ${name}, which has no disk, without a volume`, 'set rootVolume');
  } else if (image) {
    const checkedAtOnce = Math.max(image.min_disk, inGiB(image.size));
    const least = Math.max(checkedAtOnce, inGiB(image.virtual_size));
    // Nova's API does not look at the unpacked size. Most hypervisors do, and then fail the build.
    const problem = flavor.disk < checkedAtOnce ? error : warning;
    const message = `${titleOf('image', image)} needs a disk of ${least} GiB, but ${name} has ${flavor.disk}`;
    if (flavor.disk < least) yield problem(['flavor'], `${message}; choose a larger flavor, or set rootVolume`);
  }
}

export function* localDiskProblems(flavor: Flavor, { additionalBlockDevices = [] }: MachineSpec): Iterable<Problem> {
  const wanted = sum(additionalBlockDevices.map(({ storage, sizeGiB }) => (storage.type === 'Local' ? sizeGiB : 0)));
  const room = flavor['OS-FLV-EXT-DATA:ephemeral'];
  if (wanted <= room) return;
  const message = `the Local devices take ${wanted} GiB, but ${titleOf('flavor', flavor)} has ${room} of ephemeral disk`;
  yield error(['additionalBlockDevices'], `${message}; choose a flavor with more, or use the type Volume`);
}
