import { join } from 'node:path';
import { CACHE, ROOT } from '../lab/paths.js';

/** All that is installed for guests. It must be on a disk's file system: overlayfs cannot be stacked. */
export const GUEST_CACHE = join(CACHE, 'guests');

export const inCache = (...path: string[]): string => join(GUEST_CACHE, ...path);

/** The Debian root that every guest's disk is an overlay of. */
export const GUEST_ROOT = inCache('root');

/** containerd's state with every image unpacked. A guest gets hard links to it. */
export const UNPACKED_IMAGES = inCache('containerd');

/** The disks and consoles of the latest run, which stay until the next one. */
export const RUN = inCache('run');

/** Files of this folder that are not compiled. */
export const inSource = (...path: string[]): string => join(ROOT, 'hack/guests', ...path);
