import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { join } from 'node:path';
import ipaddr from 'ipaddr.js';
import { folderWith } from '../../support/command.js';

const RECORD_TYPES = { ipv4: 1, ipv6: 28 };
const HEADER_BYTES = 12;
const NO_SUCH_NAME = 3;

/**
 * A name server on loopback. `zone` gives each name's addresses, and names with the label `hangs` get no answer.
 * `sources` makes a resolver ask nothing but this server and the given files.
 */
export async function dnsServer(zone, { hosts = '', resolvConf = '', systemLookup = async () => [] } = {}) {
  const socket = createSocket('udp4');
  const server = { asked: [], ttl: 10, close: () => socket.close() };
  socket.on('message', (query, client) => {
    const labels = [];
    let end = HEADER_BYTES;
    for (; query[end] > 0; end += query[end] + 1) labels.push(query.toString('ascii', end + 1, end + 1 + query[end]));
    const [name, type] = [labels.join('.').toLowerCase(), query.readUInt16BE(end + 1)];
    if (type === RECORD_TYPES.ipv4) server.asked.push(name);
    if (labels.includes('hangs')) return;

    const addresses = (zone[name] ?? []).map((text) => ipaddr.parse(text));
    const records = addresses
      .filter((address) => RECORD_TYPES[address.kind()] === type)
      .map((address) => address.toByteArray())
      .map((bytes) => Buffer.from([0xc0, HEADER_BYTES, 0, type, 0, 1, 0, 0, 0, server.ttl, 0, bytes.length, ...bytes]));
    const header = [
      query[0],
      query[1],
      0x81,
      0x80 | (zone[name] ? 0 : NO_SUCH_NAME),
      0,
      1,
      0,
      records.length,
      0,
      0,
      0,
      0,
    ];
    const reply = Buffer.concat([Buffer.from(header), query.subarray(HEADER_BYTES, end + 5), ...records]);
    socket.send(reply, client.port, client.address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  const folder = folderWith({ hosts, 'resolv.conf': resolvConf });
  server.sources = {
    servers: [`127.0.0.1:${socket.address().port}`],
    hostsFile: join(folder, 'hosts'),
    resolvConf: join(folder, 'resolv.conf'),
    systemLookup,
  };
  return server;
}
