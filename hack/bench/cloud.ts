import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { accountIn, signIn, type Account } from '../lab/openstack-api.js';
import { labAccount } from '../lab/openstack-lab.js';
import { createProject, removeProject } from '../lab/project.js';
import { rateLimit } from '../proxy/faults.js';
import { startCloudProxy } from '../proxy/openstack.js';
import type { Traffic } from '../proxy/traffic.js';
import { startCloud, type Cloud } from '../sim/cloud.js';
import type { Settings } from '../sim/settings.js';
import { REQUESTS_PER_SECOND, SIMULATED, type Workload } from './workload.js';

/** Empty projects on a cloud that counts its requests. */
export interface CountedCloud {
  /** One for each project. */
  accounts: Account[];
  /** The same, past any proxy. */
  directAccounts: Account[];
  traffic: Traffic;
  simulated?: Cloud;
  close(): Promise<void>;
}

export async function openCloud(workload: Workload, settings?: Partial<Settings>): Promise<CountedCloud> {
  const cloud = await (workload.kind === 'lab' ? openLab(workload) : openSimulated(workload, settings));
  cloud.traffic.logging = workload.kind === 'limited';
  if (workload.kind === 'limited') {
    const limit = rateLimit(REQUESTS_PER_SECOND);
    // One allowance for all services together, as behind one gateway.
    cloud.traffic.intercept({}, (request, context) => limit({ ...request, service: 'compute' }, context));
  }
  return cloud;
}

async function openSimulated({ projects }: Workload, settings?: Partial<Settings>): Promise<CountedCloud> {
  const simulated = await startCloud({ ...SIMULATED, ...settings });
  const accounts = Array.from({ length: projects }, (_, index) => {
    const { name } = simulated.addProject(`bench-${index}`);
    return accountIn(simulated.cloudsYaml([name]), name);
  });
  return { accounts, directAccounts: accounts, traffic: simulated.traffic, simulated, close: () => simulated.stop() };
}

async function openLab({ projects }: Workload): Promise<CountedCloud> {
  const admin = await signIn(labAccount('admin'));
  const members = await Promise.all(
    Array.from({ length: projects }, () => createProject(admin, `bench-${randomBytes(4).toString('hex')}`)),
  );
  const authOf = ({ entry }: Account) => z.looseObject({ auth_url: z.string() }).parse(entry.auth);
  const proxy = await startCloudProxy({ authUrl: authOf(admin.account).auth_url });
  const directAccounts = members.map(({ account }) => account);
  return {
    accounts: directAccounts.map((account) => ({
      entry: { ...account.entry, auth: { ...authOf(account), auth_url: proxy.authUrl } },
    })),
    directAccounts,
    traffic: proxy.traffic,
    async close() {
      await proxy.stop();
      for (const member of members) await removeProject(admin, member);
    },
  };
}
