import type { IdentityRef, OpenStackMachine } from '../../api/index.js';
import { openStackClusters, openStackMachines } from '../../api/resources.js';
import { exactlyOne } from '../../cloud/lookup/choice.js';
import { assertSameProject, recordOf } from '../../cloud/ownership/record.js';
import { clusterNameOf, ownerName } from '../../controllers/kubernetes/metadata.js';
import { serverIdOf } from '../../controllers/machine/provider-id.js';
import { localConfigs, scopeOf, storedConfig, withManagement, type Management } from '../shared/management.js';
import type { CloudFlags, KubeFlags } from '../shared/options.js';
import { progress } from '../shared/output.js';
import { call, withProjects } from '../shared/session.js';
import { printable } from '../shared/terminal.js';

export interface ConsoleFlags extends KubeFlags, CloudFlags {
  lines?: number;
}

export function printConsole(name: string, flags: ConsoleFlags): Promise<void> {
  return withManagement(flags, async (management) => {
    const machine = await findMachine(management, name);
    const id = serverIdOf(machine) ?? machine.status?.instanceID;
    if (!id) throw new Error(`OpenStackMachine ${machine.metadata.name} has no server yet; see its condition Ready`);
    const record = recordOf(machine);
    const config =
      flags.osCloud === undefined
        ? await storedConfig(management.kube, machine.metadata.namespace, await identityOf(management, machine))
        : (await localConfigs(flags.osCloud, flags))(record?.region);

    const log = await withProjects(async (projects) => {
      const project = await projects.open(config, call);
      if (record) assertSameProject(record, project);
      return project.api.nova.servers.consoleLog(id, flags.lines, call);
    });
    const lines = log.replace(/\r?\n$/, '').split(/\r?\n/);
    if (log) process.stdout.write(`${lines.map(printable).join('\n')}\n`);
    else progress(`the console of server ${id} is empty`);
  });
}

/** By its own name, or else by its Machine's. */
async function findMachine(management: Management, name: string): Promise<OpenStackMachine> {
  const all = await management.kube.list(openStackMachines, { namespace: management.namespace }, call.signal);
  const named = all.filter(({ metadata }) => metadata.name === name);
  const matches = named.length > 0 ? named : all.filter((each) => ownerName(each, 'Machine') === name);
  const { machine } = await exactlyOne(
    matches.map((machine) => ({ machine, name, id: machine.metadata.namespace })),
    { noun: 'machine', wanted: name, where: scopeOf(management), names: () => all.map((each) => each.metadata.name) },
  );
  return machine;
}

/** In the manager's order: the machine's own credentials, its cluster's, and those that it last used. */
async function identityOf({ kube }: Management, machine: OpenStackMachine): Promise<IdentityRef> {
  const { metadata, spec, status } = machine;
  if (spec.identityRef) return spec.identityRef;
  const clusters = await kube.list(openStackClusters, { namespace: metadata.namespace }, call.signal);
  const cluster = clusters.find((each) => clusterNameOf(each) === clusterNameOf(machine));
  const ref = cluster?.spec.identityRef ?? status?.ownership?.identityRef;
  if (!ref) throw new Error(`nothing names the credentials of OpenStackMachine ${metadata.name}; pass --os-cloud`);
  return ref;
}
