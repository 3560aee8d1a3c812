import { existsSync } from 'node:fs';
import { buildClusterApi } from '../lab/cluster-api.js';
import { installTools } from '../lab/tools.js';
import { installCertManagerManifest } from './cert-manager.js';
import { installHostPackages } from './debian.js';
import { installImages } from './images.js';
import { buildManagerImage } from './manager-image.js';
import { installCondaPrograms } from './programs.js';
import { installGuestRoot } from './root.js';

function checkHost(): void {
  if (process.getuid?.() !== 0) {
    throw new Error('the cluster tests need root, to boot guests in namespaces of their own. Run them as root.');
  }
  if (process.arch !== 'x64' || !existsSync('/etc/debian_version')) {
    throw new Error('the cluster tests need Debian 12 on amd64, whose packages they install.');
  }
}

/** Everything that takes the network: the lab itself has no route out. */
export async function installGuestLab(): Promise<void> {
  checkHost();
  await installHostPackages();
  await installTools('kubectl', 'kustomize', 'go', 'helm', 'jq');
  await buildClusterApi({ kubeadm: true });
  await installCondaPrograms();
  await installGuestRoot();
  await installImages();
  await installCertManagerManifest();
  await buildManagerImage();
}
