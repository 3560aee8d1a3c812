import { STATUS_CODES } from 'node:http';
import type { Reply } from './exchange.js';

const novaFaults: Record<number, string> = {
  400: 'badRequest',
  403: 'forbidden',
  404: 'itemNotFound',
  409: 'conflictingRequest',
  413: 'overLimit',
  429: 'overLimit',
  501: 'notImplemented',
  503: 'serviceUnavailable',
};

const kubernetesReasons: Record<number, string> = { 410: 'Expired', 500: 'InternalError', 504: 'Timeout' };

/** An error as `service` words it. `type` is Neutron's name for it. */
export function errorReply(service: string, status: number, message: string, type?: string): Reply {
  const title = STATUS_CODES[status] ?? 'Error';
  const word = title.replaceAll(' ', '');
  if (service === 'kubernetes') {
    const reason = kubernetesReasons[status] ?? word;
    return { status, body: { apiVersion: 'v1', kind: 'Status', status: 'Failure', code: status, reason, message } };
  }
  if (service === 'image') {
    const heading = `${status} ${title}`;
    const body = `<html>\n <head>\n  <title>${heading}</title>\n </head>\n <body>\n  <h1>${heading}</h1>\n  ${message}<br /><br />\n\n\n\n </body>\n</html>`;
    return { status, headers: { 'content-type': 'text/html; charset=UTF-8' }, body };
  }
  // Every service leaves 401 to Keystone's middleware.
  if (service === 'identity' || status === 401) return { status, body: { error: { code: status, title, message } } };
  if (service === 'network') {
    return { status, body: { NeutronError: { type: type ?? `HTTP${word}`, message, detail: '' } } };
  }
  if (service === 'load-balancer') {
    return { status, body: { faultcode: status < 500 ? 'Client' : 'Server', faultstring: message, debuginfo: null } };
  }
  const name = novaFaults[status] ?? 'computeFault';
  if (status !== 413) return { status, body: { [name]: { code: status, message } } };
  return { status, headers: { 'retry-after': '0' }, body: { [name]: { code: status, message, retryAfter: '0' } } };
}
