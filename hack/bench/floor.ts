import { setTimeout as delay } from 'node:timers/promises';
import pMap from 'p-map';
import { z } from 'zod';
import { signIn, type OpenStackApi } from '../lab/openstack-api.js';
import type { CountedCloud } from './cloud.js';
import { BLUEPRINT, TEAM_LABEL } from './fleet.js';
import type { Race } from './stopwatch.js';
import type { Workload } from './workload.js';

const CALLS_AT_ONCE = { concurrency: 100 };
const LIST_EVERY_MS = 1000;
const TAGS = ['bench', `${TEAM_LABEL}=web`];

/** One project's share of the work, done by bare calls. Its lists are the cheapest that Nova has: ids and names. */
class BareProject {
  active = 0;
  removed = 0;
  readonly #portOfServer = new Map<string, string>();

  private constructor(
    private readonly api: OpenStackApi,
    private readonly size: number,
    private readonly request: { port: object; server: object },
    private readonly signal: AbortSignal,
  ) {}

  static async prepare(api: OpenStackApi, size: number, signal: AbortSignal): Promise<BareProject> {
    const idOf = async (...list: Parameters<OpenStackApi['list']>) => (await api.list(...list))[0]?.id;
    const { id: network_id } = await api.create('network', '/networks', 'network', { name: 'floor' });
    const subnet = await api.create('network', '/subnets', 'subnet', {
      network_id,
      ip_version: 4,
      cidr: BLUEPRINT.cidr,
    });
    const group = await api.create('network', '/security-groups', 'security_group', { name: 'floor' });
    const flavors = await api.list('compute', '/flavors', 'flavors');
    const server = {
      imageRef: await idOf('image', `/images?name=${BLUEPRINT.image}`, 'images'),
      flavorRef: z.string().parse(flavors.find(({ name }) => name === BLUEPRINT.flavor)?.id),
      user_data: btoa(BLUEPRINT.userData),
      tags: TAGS,
      metadata: { [TEAM_LABEL]: 'web' },
    };
    const port = { network_id, fixed_ips: [{ subnet_id: subnet.id }], security_groups: [group.id] };
    return new BareProject(api, size, { port, server }, signal);
  }

  async create(): Promise<void> {
    const { api, request, size, signal } = this;
    const names = Array.from({ length: size }, (_, index) => `worker-${index}`);
    await Promise.all([
      pMap(
        names,
        async (name) => {
          signal.throwIfAborted();
          const { id: port } = await api.create('network', '/ports', 'port', { ...request.port, name });
          const { id } = await api.create('compute', '/servers', 'server', {
            ...request.server,
            name,
            networks: [{ port }],
          });
          this.#portOfServer.set(id, port);
          // Neutron takes no tags in a create.
          await api.put('network', `/ports/${port}/tags`, { tags: TAGS });
        },
        CALLS_AT_ONCE,
      ),
      this.#poll('/servers?status=ACTIVE', (listed) => (this.active = listed.size) === size),
    ]);
  }

  async remove(): Promise<void> {
    const { api } = this;
    const remaining = new Map(this.#portOfServer);
    const removals: Promise<unknown>[] = [];
    const removePort = async ([, port]: [string, string]): Promise<void> => {
      await api.remove('network', `/ports/${port}`);
      this.removed++;
    };
    await Promise.all([
      pMap([...remaining.keys()], (id) => api.remove('compute', `/servers/${id}`), CALLS_AT_ONCE),
      this.#poll('/servers', (listed) => {
        const gone = [...remaining].filter(([id]) => !listed.has(id));
        for (const [id] of gone) remaining.delete(id);
        const removal = pMap(gone, removePort, CALLS_AT_ONCE);
        // A failure is reported below, once the polling is over.
        removal.catch(() => undefined);
        removals.push(removal);
        return remaining.size === 0;
      }),
    ]);
    await Promise.all(removals);
  }

  async #poll(path: string, isOver: (listed: Set<string>) => boolean): Promise<void> {
    do await delay(LIST_EVERY_MS, undefined, { signal: this.signal });
    while (!isOver(new Set((await this.api.list('compute', path, 'servers')).map(({ id }) => id))));
  }
}

/** The same ports and servers as a manager would make, with the same tags, and with no Kubernetes and no proxy. */
export async function floorRaces(
  { directAccounts }: CountedCloud,
  { machines, projects }: Workload,
  signal: AbortSignal,
): Promise<Record<'create' | 'delete', Race>> {
  const all = await Promise.all(
    directAccounts.map(async (account, index) =>
      BareProject.prepare(await signIn(account), Math.ceil((machines - index) / projects), signal),
    ),
  );
  const race = (work: 'create' | 'remove', count: 'active' | 'removed'): Race => ({
    start: () => Promise.all(all.map((project) => project[work]())),
    done: () => all.reduce((sum, project) => sum + project[count], 0),
    of: machines,
  });
  return { create: race('create', 'active'), delete: race('remove', 'removed') };
}
