// Octavia's listeners, as TCP proxies. Like an amphora, each reaches its members from an address in their subnet.
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { Listener, Member } from '../sim/octavia/model.js';
import type { Region } from '../sim/region.js';
import { addressOn } from './router.js';
import type { Stop, Wanted } from './running.js';

const CONNECT_TIMEOUT_MS = 2000;

/** Passing over a member that does not answer stands in for a health monitor. */
async function connectToFirst(members: Member[], localAddress: string): Promise<Socket | undefined> {
  for (const { address, protocol_port } of members) {
    const socket = connect({ host: address, port: protocol_port, localAddress, noDelay: true });
    try {
      await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
      return socket;
    } catch {
      socket.destroy();
    }
  }
  return undefined;
}

async function listen(region: Region, listener: Listener, vip: string): Promise<Stop> {
  let turn = 0;
  async function forward(client: Socket): Promise<void> {
    client.on('error', () => undefined);
    const members = region.members
      .by('pool_id', listener.default_pool_id ?? '')
      .filter(({ admin_state_up, weight }) => admin_state_up && weight !== 0);
    const first = turn++ % members.length;
    const member = await connectToFirst([...members.slice(first), ...members.slice(0, first)], vip);
    if (member) pipeline(client, member, client, () => member.destroy());
    else client.destroy();
  }
  const proxy = createServer({ noDelay: true }, (client) => void forward(client));
  await once(proxy.listen(listener.protocol_port, vip), 'listening');
  return () => Promise.resolve(proxy.close());
}

export function loadBalancers(region: Region): Wanted[] {
  return region.loadBalancers.all().flatMap(({ id, vip_address, vip_network_id }) => [
    addressOn(vip_network_id, `${vip_address}/32`),
    ...region.listeners.by('loadbalancer_id', id).map((listener) => ({
      key: `listener ${listener.id}`,
      start: () => listen(region, listener, vip_address),
    })),
  ]);
}
