const UUID = /^([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})$/;

/** The spelling that OpenStack stores: lower case, with hyphens. Anything but a UUID stays as it is. */
export function canonicalUuid(id: string): string {
  return UUID.exec(id.toLowerCase())?.slice(1).join('-') ?? id;
}

export function isUuid(text: string): boolean {
  return UUID.test(text.toLowerCase());
}
