import { signIn } from '#hack/lab/openstack-api.js';
import { credentials } from './manifests.js';
import { credentialsPath } from './workload.js';

/** Puts a new application credential of the test's user in a Secret. Without `roles` it has all that the user has now. */
export async function useApplicationCredential(t, { secretName, roles } = {}) {
  const { account } = t.api;
  const path = credentialsPath(t.api);
  const user = await signIn(account);
  const fields = { name: `${t.namespace}-${secretName ?? 'cluster'}`, roles: roles?.map((name) => ({ name })) };
  const { id, secret } = await user.create('identity', path, 'application_credential', fields);
  t.defer(() => user.remove('identity', `${path}/${id}`));
  const auth = {
    auth_url: t.api.root('identity'),
    application_credential_id: id,
    application_credential_secret: secret,
  };
  const entry = { ...account.entry, auth_type: 'v3applicationcredential', auth };
  await t.apply(credentials({ ...account, entry }, { name: secretName }));
}
