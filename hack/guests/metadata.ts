// Nova's metadata service, as far as cloud-init needs it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Server } from '../sim/nova/model.js';
import { METADATA_ADDRESS } from './router.js';

function page(path: string, { id, name, hostname, availability_zone, metadata, user_data }: Server) {
  const pages: Record<string, string | Buffer | undefined> = {
    '/openstack': 'latest',
    '/openstack/latest/meta_data.json': JSON.stringify({
      uuid: id,
      name,
      hostname: `${hostname}.novalocal`,
      availability_zone,
      meta: metadata,
    }),
    '/openstack/latest/user_data': user_data && Buffer.from(user_data, 'base64'),
    '/latest/meta-data': 'local-hostname',
    '/latest/meta-data/local-hostname': `${hostname}.novalocal`,
  };
  return pages[path.replace(/\/$/, '')];
}

/** Knows a caller by its address, and hangs up on one that `serverAt` does not know. */
export async function serveMetadata(serverAt: (address: string) => Server | undefined): Promise<void> {
  const service = createServer(({ socket, url = '' }, response) => {
    const server = serverAt(socket.remoteAddress ?? '');
    if (!server) return void socket.destroy();
    const body = page(url, server);
    response.writeHead(body === undefined ? 404 : 200).end(body);
  });
  await once(service.listen(80, METADATA_ADDRESS), 'listening');
}
