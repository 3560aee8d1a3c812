import type { MachineSpec } from '../../../api/index.js';
import { DEVICE_TAGS, SERVER_TAGS } from '../../../openstack/nova.js';
import { error, type Problem } from '../problems.js';

/** `version` is the minor of Nova's highest microversion. */
export function* versionProblems(version: number, { additionalBlockDevices = [] }: MachineSpec): Iterable<Problem> {
  const has = `this cloud's Nova goes up to microversion 2.${version}`;
  const advice = "ask the cloud's operator for a newer release";
  if (version < SERVER_TAGS) yield error([], `${has}, and server tags need 2.${SERVER_TAGS}; ${advice}`);
  if (version < DEVICE_TAGS && additionalBlockDevices.length > 0) {
    const message = `${has}, and a named block device needs 2.${DEVICE_TAGS}; remove the devices, or ${advice}`;
    yield error(['additionalBlockDevices'], message);
  }
}
