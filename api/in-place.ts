/** The fields of a machine, and of each of its ports, that can be changed once it has a server. Templates pass them on. */
export const IN_PLACE = {
  machine: ['tags', 'serverMetadata', 'securityGroups', 'fallbackFlavors'],
  port: ['tags', 'allowedAddressPairs'],
} as const;
