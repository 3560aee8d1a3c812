/** The fields of a machine, and of each of its ports, that are changed on a running server. Templates pass them on. */
export const IN_PLACE = { machine: ['tags', 'serverMetadata'], port: ['tags', 'allowedAddressPairs'] } as const;
