// What Nova and Neutron refuse in a machine's spec, whatever the cloud holds.
import type { MachineSpec, PortSpec } from '../../../api/index.js';
import type { Path } from '../../../api/json.js';
import { nearMisses } from '../../../cloud/lookup/choice.js';
import { portName } from '../../../cloud/names.js';
import { error, under, type Problem } from '../problems.js';
import { addressProblems } from './api-server.js';

const VNIC_TYPES = [
  ...['normal', 'direct', 'macvtap', 'baremetal', 'direct-physical', 'virtio-forwarder', 'smart-nic', 'vdpa'],
  ...['accelerator-direct', 'accelerator-direct-physical', 'remote-managed'],
];

/** Every spelling that Neutron takes: in two, three or six groups, or in none. */
const MAC =
  /^([\da-f]{1,2}([:-][\da-f]{1,2}){5}|[\da-f]{1,4}([:.-][\da-f]{1,4}){2}|[\da-f]{5,6}[:-][\da-f]{5,6}|[\da-f]{11,12})$/i;

const LONGEST_NAME = 255;
const DEVICE_TAG = /^[^,/]{1,60}$/u;

export const isMac = (text: string): boolean => MAC.test(text);

export function* macProblems(path: Path, mac: string | undefined): Iterable<Problem> {
  if (mac && !isMac(mac))
    yield error(path, `${JSON.stringify(mac)} is not a MAC address; give one such as fa:16:3e:12:34:56`);
}

export function* machineProblems({ ports = [], additionalBlockDevices = [] }: MachineSpec): Iterable<Problem> {
  for (const [index, port] of ports.entries()) yield* under(['ports', index], portProblems(port, index));
  for (const [index, { name }] of additionalBlockDevices.entries()) {
    if (DEVICE_TAG.test(name)) continue;
    const message = `${JSON.stringify(name)} becomes the device's tag in Nova; use 1 to 60 characters, with no comma or slash`;
    yield error(['additionalBlockDevices', index, 'name'], message);
  }
}

function* portProblems({ macAddress, vnicType, nameSuffix, fixedIPs = [] }: PortSpec, index: number) {
  yield* macProblems(['macAddress'], macAddress);
  if (vnicType && !VNIC_TYPES.includes(vnicType)) {
    const [near] = nearMisses(vnicType, VNIC_TYPES);
    const advice = near ? `did you mean "${near}"?` : `choose from ${VNIC_TYPES.join(', ')}`;
    yield error(['vnicType'], `Neutron knows no vnicType ${JSON.stringify(vnicType)}; ${advice}`);
  }
  // A machine's name is often generated, so this goes by the shortest that there is.
  if (Array.from(portName('m', index, nameSuffix)).length > LONGEST_NAME)
    yield error(['nameSuffix'], `makes the port's name longer than Neutron's ${LONGEST_NAME} characters; shorten it`);
  for (const [position, { subnet, ipAddress }] of fixedIPs.entries()) {
    yield* addressProblems(['fixedIPs', position, 'ipAddress'], ipAddress);
    if (!subnet && !ipAddress)
      yield error(['fixedIPs', position], 'names neither a subnet nor an ipAddress; set one, or remove the item');
  }
}
