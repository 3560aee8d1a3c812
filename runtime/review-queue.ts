// Checking an object of a megabyte can take seconds, and a tenant can send any number of them as dry runs.
import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import { CpuQueue } from './cpu-queue.js';

const LARGE_REVIEW_BYTES = 64 * 1024;

const inNamespace = z.object({ namespace: z.string().optional() });
/** An admission review names its namespace, and a conversion review's objects do. */
const origin = z.object({
  request: inNamespace.extend({ objects: z.tuple([z.object({ metadata: inNamespace })], z.unknown()).optional() }),
});

const largeReviews = new CpuQueue();

/** Resolves when the review may be answered: at once if it is small. It rejects if the API server gives up first. */
export async function waitForTurn({ socket }: IncomingMessage, review: unknown, bytes: number): Promise<void> {
  if (bytes <= LARGE_REVIEW_BYTES) return;
  const request = origin.safeParse(review).data?.request;
  const namespace = request?.namespace ?? request?.objects?.[0].metadata.namespace ?? '';
  await new Promise<void>((resolve, reject) => {
    const giveUp = (): void => {
      cancel();
      reject(new Error('the caller has gone'));
    };
    socket.once('close', giveUp);
    const cancel = largeReviews.add(namespace, () => {
      socket.off('close', giveUp);
      resolve();
    });
  });
}
