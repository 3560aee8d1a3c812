import { createReadStream, readFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import type { Counts } from './results.js';

/** Linux reports CPU time in these, whatever the kernel's own rate. */
const TICKS_PER_SECOND = 100;

export function hardware(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${cpus().length} cores of ${cpus()[0]?.model}, ${memory}, Node.js ${process.versions.node}`;
}

export function processUsage(pid: number | undefined): { cpuSeconds: number; peakMiB: number } {
  const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  // The name, in brackets, may hold spaces.
  const [user, system] = read('stat')
    .replace(/^.*\) /, '')
    .split(' ')
    .slice(11);
  return {
    cpuSeconds: (Number(user) + Number(system)) / TICKS_PER_SECOND,
    peakMiB: Number(/VmHWM:\s*(\d+)/.exec(read('status'))?.[1]) / 1024,
  };
}

export function machineCpuSeconds(): number {
  return cpus().reduce((sum, { times: { user, nice, sys, irq } }) => sum + (user + nice + sys + irq) / 1000, 0);
}

export function ownCpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

const auditEvent = z.object({
  verb: z.string(),
  user: z.object({ username: z.string() }),
  objectRef: z.object({ resource: z.string(), subresource: z.string().optional() }),
  responseStatus: z.object({ code: z.number() }),
});

/** Every write that a namespace's ServiceAccounts asked for, events and refused ones too, from an offset in the log. */
export async function kubernetesWrites(auditLog: string, start: number, namespace: string): Promise<Counts> {
  const counts: Counts = {};
  for await (const line of createInterface(createReadStream(auditLog, { start }))) {
    // The API server may be half way through a line at either end.
    if (!line.startsWith('{"kind"') || !line.endsWith('"}}')) continue;
    const { verb, user, objectRef, responseStatus } = auditEvent.parse(JSON.parse(line));
    if (!user.username.startsWith(`system:serviceaccount:${namespace}:`)) continue;
    const target = [objectRef.resource, objectRef.subresource].filter(Boolean).join('/');
    const key = `${verb} ${target}${responseStatus.code < 300 ? '' : ` (${responseStatus.code})`}`;
    counts[key] = (counts[key] ?? 0) + 1;
  }
  return counts;
}
