// Guests have no registry. Each image is made here from real programs, under the name that a manifest asks for.
import { mkdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { mapValues } from 'es-toolkit/object';
import { program, PROVIDERS, release } from '../lab/cluster-api.js';
import { run } from '../lab/processes.js';
import { KUBERNETES } from '../lab/tools.js';
import { unlessCurrent } from './cache.js';
import { writeBaseLayer, writeImage, type Image } from './image-archive.js';
import { GUEST_ROOT, inSource, UNPACKED_IMAGES } from './paths.js';
import { CERT_MANAGER_VERSION, condaProgram, goProgram } from './programs.js';
import { GUEST_PACKAGES } from './root.js';

/** For the tests' own Pods. */
export const BUSYBOX_IMAGE = 'localhost/busybox:lab';

async function kubeadmImages(): Promise<Image[]> {
  const names = await run(condaProgram('kubeadm'), ['config', 'images', 'list', `--kubernetes-version=v${KUBERNETES}`]);
  const nameOf = (part: string): string => names.split('\n').find((name) => name.includes(`/${part}:`)) ?? part;
  const plain = (part: string, source = condaProgram(part)): Image => ({
    name: nameOf(part),
    files: { [`/usr/local/bin/${part}`]: source },
  });
  const wrapped = (part: string): Image => ({
    name: nameOf(part),
    files: { [`/usr/local/bin/${part}`]: inSource('wrappers', part), [`/opt/${part}`]: condaProgram(part) },
    entrypoint: [part],
  });
  return [
    { name: nameOf('pause'), entrypoint: ['sleep', 'inf'] },
    plain('etcd', await goProgram('etcd')),
    ...['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'].map((part) => plain(part)),
    ...['kube-proxy', 'coredns'].map(wrapped),
  ];
}

/** Under the names in config/templates/addons. */
async function addonImages(): Promise<Image[]> {
  return [
    {
      name: 'registry.k8s.io/provider-os/openstack-cloud-controller-manager:v1.34.1',
      files: { '/bin/openstack-cloud-controller-manager': await goProgram('openstack-cloud-controller-manager') },
    },
    { name: 'ghcr.io/flannel-io/flannel:v0.27.4', files: { '/opt/bin/flanneld': await goProgram('flanneld') } },
    {
      name: 'ghcr.io/flannel-io/flannel-cni-plugin:v1.8.0-flannel1',
      files: { '/flannel': await goProgram('flannel') },
    },
  ];
}

async function managementImages(): Promise<Image[]> {
  const images: Image[] = PROVIDERS.map((provider) => ({
    name: /^ +image: (\S+)$/m.exec(readFileSync(release(provider, 'components.yaml'), 'utf8'))?.[1] ?? provider.label,
    files: { '/manager': program(provider.label) },
  }));
  for (const part of ['cert-manager-controller', 'cert-manager-cainjector', 'cert-manager-webhook'] as const) {
    const files = { '/program': await goProgram(part) };
    images.push({
      name: `quay.io/jetstack/${part}:${CERT_MANAGER_VERSION}`,
      files,
      entrypoint: ['/program'],
      user: '1000',
    });
  }
  return images;
}

const IMPORT = `
  mount -t tmpfs run /run
  containerd --log-level fatal &
  until ctr version >/dev/null 2>&1; do sleep 0.2; done
  for archive in /images/*.tar; do ctr --namespace k8s.io images import "$archive"; done
  kill $! && wait`;

async function unpack(images: Image[]): Promise<void> {
  const archives = join(GUEST_ROOT, 'images');
  const state = join(GUEST_ROOT, 'var/lib/containerd');
  for (const folder of [archives, state]) rmSync(folder, { recursive: true, force: true });
  mkdirSync(archives);
  const base = join(archives, 'base');
  await writeBaseLayer(base);
  for (const [index, image] of images.entries()) await writeImage(image, base, join(archives, `${index}.tar`));
  const apart = ['--net', '--pid', '--fork', '--kill-child', `--mount-proc=${GUEST_ROOT}/proc`];
  await run('unshare', [...apart, 'chroot', GUEST_ROOT, 'sh', '-ec', IMPORT]);
  rmSync(archives, { recursive: true });
  renameSync(state, UNPACKED_IMAGES);
}

/** Unpacks every image once, so that a guest needs only hard links. */
export async function installImages(): Promise<void> {
  const images = [
    ...(await kubeadmImages()),
    ...(await addonImages()),
    ...(await managementImages()),
    { name: BUSYBOX_IMAGE },
  ];
  const sizeOf = (path: string): number => statSync(path).size;
  const inputs = [GUEST_PACKAGES, images.map((image) => ({ ...image, files: mapValues(image.files ?? {}, sizeOf) }))];
  await unlessCurrent({ path: UNPACKED_IMAGES, inputs, activity: 'Making container images' }, () => unpack(images));
}
