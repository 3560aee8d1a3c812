import { accountIn, localAccount, signIn } from '#hack/lab/openstack-api.js';
import { createProject, removeProject } from '#hack/lab/project.js';
import { startCloud } from '#hack/sim/cloud.js';

export const hasAdministrator = Boolean(process.env.OS_ADMIN_CLOUD);

let sharedCloud;
let realAdmin;

/** A new project on the run's simulated cloud or, given settings, on a new one. */
export async function simulatedProject(name, settings) {
  const cloud = await (settings ? startCloud(settings) : (sharedCloud ??= startCloud()));
  cloud.addProject(name);
  const signInAs = (entry) => signIn(accountIn(cloud.cloudsYaml([entry]), entry, cloud.caCert));
  const [api, admin] = await Promise.all([signInAs(name), signInAs('admin')]);
  return { cloud, api, admin, release: async () => settings && cloud.stop() };
}

/** A new project on the real cloud or, with no administrator to make one, that of OS_CLOUD as it is. */
export async function realProject(name) {
  const { OS_CLOUD, OS_ADMIN_CLOUD } = process.env;
  if (!OS_CLOUD) throw new Error('OS_CLOUD is not set; run end-to-end tests with `npm run test:e2e`');
  if (!hasAdministrator) return { api: await signIn(await localAccount(OS_CLOUD)), borrowed: true };
  const admin = await (realAdmin ??= localAccount(OS_ADMIN_CLOUD).then(signIn));
  const api = await createProject(admin, name);
  return { api, admin, release: () => removeProject(admin, api) };
}
