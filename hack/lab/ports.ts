import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

// Below the range of outgoing connections, one of which could take the port before its server starts or restarts.
const FIRST = 10_000;
const LAST = 24_999;

const handedOut = new Set<number>();

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    server.once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}

export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 1000; attempt++) {
    const port = randomInt(FIRST, LAST + 1);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await canListen(port)) return port;
  }
  throw new Error(`cannot listen on 127.0.0.1 at any port from ${FIRST} to ${LAST}`);
}
