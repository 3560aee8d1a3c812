// The name under which a workload cluster's cloud controller and Cinder driver mark what they create. It is a stored
// format: those marks are read for as long as the cluster lives.

/** With the owner, the name has at most 63 characters. No mark that contains it is then cut short at 255. */
const READABLE_LENGTH = 38;

/** It ends with all of the owner, so nobody can choose another cluster's. It has no "_", which separates OCCM's parts. */
export function workloadClusterName(objectName: string, owner: string): string {
  return `${objectName.slice(0, READABLE_LENGTH).replaceAll('.', '-').replace(/-+$/, '')}-${owner}`;
}

/** The owner in a name that `workloadClusterName` gave. */
export function ownerOfClusterName(name: string | undefined): string | undefined {
  return /^[a-z0-9-]+-([0-9a-f]{24})$/.exec(name ?? '')?.[1];
}
