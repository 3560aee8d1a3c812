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
import { projectsOfClusters, REQUESTS_PER_SECOND, SIMULATED, type Workload } from './workload.js';

/** Empty projects on a cloud that counts its requests. */
export interface CountedCloud {
  /** One for each cluster. */
  accounts: Account[];
  /** One for each project, past any proxy. */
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

async function openSimulated(workload: Workload, settings?: Partial<Settings>): Promise<CountedCloud> {
  const simulated = await startCloud({ ...SIMULATED, ...settings });
  const projects = projectsOfClusters(workload);
  const names = [...new Set(projects)];
  for (const name of names) simulated.addProject(name);
  const withPassword = (name: string) => accountIn(simulated.cloudsYaml([name]), name);
  const withCredential = (name: string) => accountIn(simulated.addCredential(name).cloudsYaml, name);
  return {
    accounts: projects.map(workload.credentialEach ? withCredential : withPassword),
    directAccounts: names.map(withPassword),
    traffic: simulated.traffic,
    simulated,
    close: () => simulated.stop(),
  };
}

async function openLab({ projects, clusters }: Workload): Promise<CountedCloud> {
  const admin = await signIn(labAccount('admin'));
  const members = await Promise.all(
    Array.from({ length: projects }, () => createProject(admin, `bench-${randomBytes(4).toString('hex')}`)),
  );
  const authOf = ({ entry }: Account) => z.looseObject({ auth_url: z.string() }).parse(entry.auth);
  const proxy = await startCloudProxy({ authUrl: authOf(admin.account).auth_url });
  const directAccounts = members.map(({ account }) => account);
  const proxied = directAccounts.map((account) => ({
    entry: { ...account.entry, auth: { ...authOf(account), auth_url: proxy.authUrl } },
  }));
  return {
    accounts: Array.from({ length: clusters }, (_, index) => proxied[index % projects] ?? []).flat(),
    directAccounts,
    traffic: proxy.traffic,
    async close() {
      await proxy.stop();
      for (const member of members) await removeProject(admin, member);
    },
  };
}
