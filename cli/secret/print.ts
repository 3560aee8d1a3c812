import { readCloudConfig, type CloudConfig } from '../../openstack/config.js';
import { OpenStackError } from '../../openstack/errors.js';
import { EXIT } from '../shared/exit.js';
import { loadFromEnvironment, loadLocalCloud, loadOpenrc, type LocalCloud } from '../shared/local-cloud.js';
import type { Format } from '../shared/options.js';
import { printData, progress } from '../shared/output.js';
import { askPassword } from '../shared/prompt.js';
import { call, withProjects } from '../shared/session.js';

export interface SecretFlags {
  openrc?: string;
  fromEnv?: boolean;
  cacert?: string;
  region?: string;
  name?: string;
  namespace?: string;
  offline?: boolean;
  output: Format;
}

export async function printSecret(name: string, flags: SecretFlags): Promise<number> {
  const cloud = await load(name, flags);
  const config = readCloudConfig(cloud);
  if (!config.verify) progress("warning: this entry turns off the check of the cloud's certificate");
  if (!flags.offline && !(await logsIn(config))) return EXIT.foundProblems;

  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? ['openstack'];
  const secretName = flags.name ?? `${words.join('-').slice(0, 200)}-cloud-config`;
  const base64 = (text: string): string => Buffer.from(text).toString('base64');
  printData(flags.output, {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: secretName, namespace: flags.namespace || undefined },
    data: { 'clouds.yaml': base64(cloud.cloudsYaml), cacert: config.cacert && base64(config.cacert) },
  });
  progress(`Refer to it with identityRef: {name: ${secretName}, cloudName: ${JSON.stringify(name)}}`);
  return EXIT.ok;
}

function load(name: string, { openrc, fromEnv, cacert, region }: SecretFlags): Promise<LocalCloud> {
  const options = { cacert, region, askPassword };
  if (openrc !== undefined) return loadOpenrc(name, openrc, options);
  return fromEnv ? loadFromEnvironment(name, options) : loadLocalCloud(name, options);
}

async function logsIn(config: CloudConfig): Promise<boolean> {
  try {
    const { name, region } = await withProjects((projects) => projects.open(config, call));
    progress(`Logged in to project ${name}${region && `, region ${region}`}.`);
    return true;
  } catch (error) {
    if (!(error instanceof OpenStackError) || !['authentication', 'noService'].includes(error.kind)) throw error;
    progress(`error: ${error.message}`);
    return false;
  }
}
