import type { OpenStackMachine } from '../../api/index.js';
import { openStackMachines } from '../../api/resources.js';
import { healthOf } from '../../controllers/cluster/machine-health.js';
import { siblingKey } from '../../controllers/kubernetes/metadata.js';
import * as capi from '../../controllers/kubernetes/other-kinds.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { Informer } from '../../runtime/informer.js';
import { createLogger } from '../../runtime/log.js';
import { keyOf } from '../../runtime/objects.js';
import { EXIT } from '../shared/exit.js';
import { scopeOf, withManagement, type Management } from '../shared/management.js';
import type { Format, KubeFlags } from '../shared/options.js';
import { printResult, progress } from '../shared/output.js';
import { call } from '../shared/session.js';
import { printable } from '../shared/terminal.js';
import { drawPlacement, shortHost } from './draw.js';
import { isAtRisk, placementOf, type PlacedMachine } from './placement.js';

export interface HostsFlags extends KubeFlags {
  watch?: boolean;
  output?: Format;
}

/** A migration or a rollout changes several objects. We wait this long so that it is drawn once. */
const DEBOUNCE_MS = 200;
const MOVES_SHOWN = 5;
const CLEAR_SCREEN = '\u001b[H\u001b[2J';

export function showHosts(cluster: string | undefined, flags: HostsFlags): Promise<number> {
  return withManagement(flags, async (management) => {
    const { kube, namespace } = management;
    const [servers, owners] = await Promise.all([
      kube.list(openStackMachines, { namespace }, call.signal),
      kube.list(capi.machines, { namespace }, call.signal),
    ]);
    const placed = placedMachines(servers, owners, cluster);
    if (flags.watch) return watchHosts(management, cluster, flags.output);
    if (placed.length === 0 && cluster !== undefined)
      throw new Error(`no machines of cluster "${cluster}" ${scopeOf(management)}`);

    const placement = placementOf(placed);
    if (placed.length === 0 && !flags.output) progress(`No machines ${scopeOf(management)}.`);
    else printResult(flags.output, placement, (screen) => drawPlacement(screen, placement, displayNameIn(namespace)));
    return placement.controlPlanes.some(isAtRisk) ? EXIT.foundProblems : EXIT.ok;
  });
}

function displayNameIn(namespace: string | undefined): (name: string) => string {
  return (name) => (namespace ? name.slice(namespace.length + 1) : name);
}

function placedMachines(
  servers: Iterable<OpenStackMachine>,
  owners: Iterable<capi.Machine>,
  only: string | undefined,
): PlacedMachine[] {
  const unclaimed = new Map([...servers].map((server) => [keyOf(server.metadata), server]));
  const owned = [...owners]
    .filter(({ spec }) => spec.infrastructureRef.kind === openStackMachines.kind)
    .map((owner) => {
      const key = siblingKey(owner, owner.spec.infrastructureRef.name);
      const server = unclaimed.get(key);
      unclaimed.delete(key);
      return { metadata: owner.metadata, owner, server };
    });
  const unowned = [...unclaimed.values()].map((server) => ({ metadata: server.metadata, owner: undefined, server }));
  return [...owned, ...unowned].flatMap(({ metadata, owner, server }) => {
    const labels = { ...server?.metadata.labels, ...owner?.metadata.labels };
    const cluster = owner?.spec.clusterName ?? labels[capi.CLUSTER_NAME_LABEL] ?? '';
    if (only !== undefined && cluster !== only) return [];
    return {
      name: keyOf(metadata),
      cluster: keyOf({ namespace: metadata.namespace, name: cluster }),
      controlPlane: capi.CONTROL_PLANE_LABEL in labels,
      deployment: labels[capi.DEPLOYMENT_LABEL],
      ...healthOf(owner, server),
      zone: server?.status?.failureDomain ?? owner?.spec.failureDomain,
      hostID: server?.status?.hostID,
    };
  });
}

/** Draws again after each change, until the process is ended. */
async function watchHosts({ kube, namespace }: Management, cluster?: string, output?: Format): Promise<never> {
  // The informers' warnings are shown, because a broken watch would otherwise look as if nothing changed.
  const options = { clock: systemClock, log: createLogger('warn'), namespace };
  const servers = new Informer(kube, openStackMachines, options);
  const owners = new Informer(kube, capi.machines, options);
  let wake = (): void => undefined;
  for (const informer of [servers, owners]) informer.onChange(() => wake());
  await Promise.all([servers.start(call.signal), owners.start(call.signal)]);

  const displayName = displayNameIn(namespace);
  const redraws = process.stdout.isTTY && !output && process.env.TERM !== 'dumb';
  const hosts = new Map<string, string>();
  let moves: string[] = [];
  for (let drawn = ''; ;) {
    const changed = new Promise<void>((resolve) => (wake = resolve));
    const placed = placedMachines(servers.all(), owners.all(), cluster);
    moves = redraws ? moves.slice(-MOVES_SHOWN) : [];
    for (const { name, hostID } of placed) {
      const before = hosts.get(name);
      if (before && hostID && before !== hostID) {
        const time = new Date().toISOString().slice(11, 19);
        moves.push(`${time}Z ${displayName(name)} moved from ${shortHost(before)} to ${shortHost(hostID)}`);
      }
      if (hostID) hosts.set(name, hostID);
    }
    const placement = placementOf(placed);
    if (JSON.stringify(placement) !== drawn) {
      if (redraws) process.stdout.write(CLEAR_SCREEN);
      else if (drawn) process.stdout.write(output === 'yaml' ? '---\n' : '\n');
      printResult(output, placement, (screen) => [
        ...drawPlacement(screen, placement, displayName),
        ...moves.map(printable),
      ]);
      drawn = JSON.stringify(placement);
    }
    await changed;
    await sleep(systemClock, DEBOUNCE_MS, call.signal);
  }
}
