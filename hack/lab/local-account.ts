import { readFile } from 'node:fs/promises';
import { accountIn, type Account } from './openstack-api.js';

/** A cloud from the user's own clouds.yaml. */
export async function localAccount(name: string): Promise<Account> {
  return accountIn(await readFile(process.env.OS_CLIENT_CONFIG_FILE ?? 'clouds.yaml', 'utf8'), name);
}
