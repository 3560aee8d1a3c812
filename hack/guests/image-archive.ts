// Container images, put together from files with no registry and no daemon.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { run, scratchDirectory } from '../lab/processes.js';
import { GUEST_ROOT } from './paths.js';

export interface Image {
  /** With its registry and tag. */
  name: string;
  /** From each path in the image to the file on this machine. */
  files?: Record<string, string>;
  entrypoint?: string[];
  /** Root unless given. */
  user?: string;
}

const BASE_LAYER = `
  files=$(echo /usr/sbin/ip{,6}tables{,-save,-restore} /usr/lib/*/xtables/*)
  layer=$(mktemp -d)
  cp --parents --dereference --preserve=links $files $(ldd $files | grep -o '/[^ ]* (' | cut -d' ' -f1 | sort -u) "$layer"
  mkdir "$layer/bin"
  cp /bin/busybox "$layer/bin"
  for name in cp httpd sed sh sleep wget; do ln -s busybox "$layer/bin/$name"; done
  chmod 755 "$layer"
  tar -C "$layer" -cf /tmp/base.tar .
  rm -r "$layer"`;

/** Writes the layer that all images share: BusyBox, iptables and the C library. */
export async function writeBaseLayer(path: string): Promise<void> {
  await run('chroot', [GUEST_ROOT, 'bash', '-ec', BASE_LAYER], { env: { TMPDIR: '/tmp' } });
  await run('mv', [join(GUEST_ROOT, 'tmp/base.tar'), path]);
}

/** Writes an archive such as `docker save` would. */
export async function writeImage(
  { name, files = {}, entrypoint, user }: Image,
  base: string,
  path: string,
): Promise<void> {
  const cwd = scratchDirectory('image');
  mkdirSync(join(cwd, 'own'));
  for (const [inImage, source] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, 'own', inImage)), { recursive: true });
    symlinkSync(source, join(cwd, 'own', inImage));
  }
  await run('tar', ['-C', 'own', '-chf', 'own.tar', '.'], { cwd });
  symlinkSync(base, join(cwd, 'base.tar'));

  const layers = ['base.tar', 'own.tar'];
  const digest = (file: string): string =>
    createHash('sha256')
      .update(readFileSync(join(cwd, file)))
      .digest('hex');
  const config = {
    os: 'linux',
    architecture: 'amd64',
    config: { Entrypoint: entrypoint, User: user, Env: ['PATH=/usr/local/bin:/usr/sbin:/bin'] },
    rootfs: { type: 'layers', diff_ids: layers.map((file) => `sha256:${digest(file)}`) },
  };
  writeFileSync(join(cwd, 'config.json'), JSON.stringify(config));
  writeFileSync(
    join(cwd, 'manifest.json'),
    JSON.stringify([{ Config: 'config.json', RepoTags: [name], Layers: layers }]),
  );
  await run('tar', ['--remove-files', '-chf', path, 'own.tar'], { cwd });
  await run('tar', ['-rhf', path, 'base.tar', 'config.json', 'manifest.json'], { cwd });
}
