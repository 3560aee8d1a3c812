import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import {
  chooseCloud,
  CLOUDS_YAML_LIMITS,
  mergeEntries,
  normalise,
  readClouds,
  type CloudEntry,
} from '../../openstack/clouds-yaml.js';
import { CloudConfigError } from '../../openstack/errors.js';
import { settingsOf } from '../../openstack/settings.js';
import { decode, YamlError } from '../../runtime/yaml-input.js';
import { inputName, readInput } from './files.js';
import { readOpenrc, type Variables } from './openrc.js';

const MAX_CACERT_BYTES = 1024 * 1024;

const AUTH_KEY =
  /^(auth_url|username|password|token|(user|trust)_id|(project|tenant)_(id|name)|application_credential_\w+|(user_|project_)?domain_(id|name))$/;
const OTHER_KEY =
  /^(auth_type|region_name|default_domain|insecure|verify|cacert|cert|(\w+_)?(interface|endpoint_type)|\w+_endpoint_override)$/;

/** A cloud from this machine's configuration, in the form that a Secret holds and `readCloudConfig` takes. */
export interface LocalCloud {
  cloudName: string;
  /** Only this cloud's entry, with its secrets and without file paths. */
  cloudsYaml: string;
  cacert?: string;
}

export interface LocalOptions {
  env?: Variables;
  /** The path of a CA bundle, in place of the one that the entry names. */
  cacert?: string;
  /** In place of the entry's region. */
  region?: string;
  /** Asked when the entry has a user but no password, and `OS_PASSWORD` is not set. */
  askPassword?: (user: string) => Promise<string | undefined>;
}

/** An entry of `clouds.yaml`, with `secure.yaml` on top, from where the OpenStack client looks for them. */
export async function loadLocalCloud(name: string, options: LocalOptions = {}): Promise<LocalCloud> {
  const { env = process.env } = options;
  const path = env.OS_CLIENT_CONFIG_FILE || findFile('clouds', env);
  if (!path) {
    throw new CloudConfigError(`no clouds.yaml in ${directories(env).join(', ')}; name one with OS_CLIENT_CONFIG_FILE`);
  }
  const entry = chooseCloud(await readCloudsFile(path), name, path);
  const securePath = env.OS_CLIENT_SECURE_FILE || findFile('secure', env);
  const secure = securePath ? (await readCloudsFile(securePath)).get(name) : undefined;
  return toLocalCloud(name, secure ? mergeEntries(entry, secure) : entry, dirname(path), options);
}

/** The cloud that an openrc file describes, as an entry called `name`. */
export async function loadOpenrc(name: string, path: string, options: LocalOptions = {}): Promise<LocalCloud> {
  const file = inputName(path);
  try {
    const text = decode(await readInput(path, CLOUDS_YAML_LIMITS.bytes), CLOUDS_YAML_LIMITS.bytes);
    const variables = readOpenrc(text, file, options.env ?? process.env);
    return await toLocalCloud(name, entryOf(variables, file), dirname(path), options);
  } catch (error) {
    throw error instanceof YamlError ? new CloudConfigError(`${file}: ${error.message}`) : error;
  }
}

/** The cloud that the `OS_*` variables describe, as an entry called `name`. */
export async function loadFromEnvironment(name: string, options: LocalOptions = {}): Promise<LocalCloud> {
  return toLocalCloud(name, entryOf(options.env ?? process.env, 'the environment'), '.', options);
}

function directories(env: Variables): string[] {
  return ['.', join(env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), '.config'), 'openstack'), '/etc/openstack'];
}

function findFile(stem: string, env: Variables): string | undefined {
  return directories(env)
    .flatMap((directory) => ['yaml', 'yml', 'json'].map((extension) => join(directory, `${stem}.${extension}`)))
    .find((path) => existsSync(path));
}

async function readCloudsFile(path: string): Promise<Map<string, CloudEntry>> {
  return readClouds(await readInput(path, CLOUDS_YAML_LIMITS.bytes), path);
}

function entryOf(variables: Variables, source: string): CloudEntry {
  if (!variables.OS_AUTH_URL) throw new CloudConfigError(`${source} does not set OS_AUTH_URL`);
  const pairs = Object.entries(variables)
    .filter(([name, value]) => name.startsWith('OS_') && value)
    .map(([name, value]) => [name.slice(3).toLowerCase(), value] as const)
    .sort(([a], [b]) => a.localeCompare(b));
  const pick = (keys: RegExp): CloudEntry => Object.fromEntries(pairs.filter(([key]) => keys.test(key)));
  return { auth: pick(AUTH_KEY), ...pick(OTHER_KEY) };
}

async function toLocalCloud(
  cloudName: string,
  entry: CloudEntry,
  directory: string,
  { env = process.env, cacert: chosenPath, region, askPassword }: LocalOptions,
): Promise<LocalCloud> {
  const settings = settingsOf(entry, `cloud "${cloudName}"`);
  if (settings.text('cert')) settings.fail('client certificates ("cert") are not supported');

  const user = settings.text('username', 'user_id');
  const lacksPassword = user && !settings.secret('password', 'application_credential_secret', 'token');
  const password = lacksPassword ? env.OS_PASSWORD || (await askPassword?.(user)) : undefined;

  const verify = settings.verifies();
  const namedPath = settings.text('cacert')?.replace(/^~(?=\/)/, () => env.HOME ?? homedir());
  // The OpenStack client looks in the working directory. We also look beside the file that names the path.
  const resolvedPath = namedPath && !existsSync(namedPath) ? resolve(directory, namedPath) : namedPath;
  const caPath = verify ? (chosenPath ?? resolvedPath ?? env.OS_CACERT) : undefined;

  const merged = mergeEntries(entry, normalise({ auth: { password }, region_name: region }));
  const { cacert, insecure, verify: _, ...kept } = merged;
  const portable = verify ? kept : { ...kept, verify: false };
  return {
    cloudName,
    // Python and Go read YAML 1.1, in which more words need quotes.
    cloudsYaml: stringify({ clouds: { [cloudName]: portable } }, { compat: 'yaml-1.1', lineWidth: 0 }),
    cacert: caPath ? (await readInput(caPath, MAX_CACERT_BYTES)).toString() : undefined,
  };
}
