import { few } from '../../cloud/user-error.js';
import type { Project } from '../../cloud/project.js';
import type { Projects } from '../../cloud/projects.js';
import { messageOf } from '../../runtime/errors.js';
import { EXIT } from '../shared/exit.js';
import { localConfigs, scopeOf, withManagement, type Management } from '../shared/management.js';
import { nameOf, stateOf } from '../shared/marked.js';
import type { CloudFlags, Format, KubeFlags } from '../shared/options.js';
import { printData, printResult, progress } from '../shared/output.js';
import { ask } from '../shared/prompt.js';
import { call, withProjects } from '../shared/session.js';
import { plural, table } from '../shared/table.js';
import { findOrphans, knownCredentials, type Orphan } from './find.js';
import { removeOrphans } from './remove.js';

export interface OrphansFlags extends KubeFlags, CloudFlags {
  delete?: string[];
  yes?: boolean;
  output?: Format;
}

const CAUTION =
  'Another management cluster may share the project, and what it owns looks the same from here, as does what ' +
  '"clusterctl move" took there. So only the ids given to --delete are deleted.';

export function orphans(flags: OrphansFlags): Promise<number> {
  return withManagement(flags, (management) =>
    withProjects(async (projects) => {
      const { opened, complete } = await openProjects(management, projects, flags);
      const found = await findOrphans(management.kube, opened);
      if (flags.delete) return remove(management, found, flags.delete, flags);

      if (found.length > 0 || flags.output) show(found, flags);
      for (const { kind, id, object } of summaries(found))
        if (object) progress(`${kind} ${id} has the mark of ${object}, which does not record it.`);
      for (const name of new Set(found.flatMap(({ workloadCluster }) => workloadCluster ?? [])))
        progress(`Some were created by the workload cluster ${name}, and may have been kept on purpose.`);
      progress(found.length > 0 ? CAUTION : 'No orphans.');
      if (found.length > 0) return EXIT.foundProblems;
      return complete ? EXIT.ok : EXIT.couldNotRun;
    }),
  );
}

async function openProjects(management: Management, projects: Projects, flags: OrphansFlags) {
  const { osCloud } = flags;
  const sources =
    osCloud === undefined ? await knownCredentials(management) : [async () => [(await localConfigs(osCloud, flags))()]];
  const opened = new Map<string, Project>();
  const failures = new Set<string>();
  await Promise.all(
    sources.map(async (configs) => {
      try {
        for (const config of await configs()) {
          const project = await projects.open(config, call);
          opened.set(`${project.id} ${project.region}`, project);
        }
      } catch (error) {
        failures.add(messageOf(error));
      }
    }),
  );
  if (opened.size === 0)
    throw new Error(few([...failures]) || `no credentials ${scopeOf(management)}; name a cloud with --os-cloud`);
  for (const failure of failures) progress(`warning: a project is left out: ${failure}`);
  for (const { name, region } of opened.values())
    progress(`Looking in project ${name}${region && `, region ${region}`}...`);
  return { opened: [...opened.values()], complete: failures.size === 0 };
}

function summaries(found: Orphan[]) {
  return found
    .toSorted((a, b) => a.project.name.localeCompare(b.project.name) || a.owner.localeCompare(b.owner))
    .map(({ project, owner, object, workloadCluster, kind, resource }) => ({
      project: project.name,
      region: project.region,
      owner,
      object,
      workloadCluster,
      kind: kind.noun,
      name: nameOf(resource),
      id: resource.id,
      state: stateOf(resource),
      created: resource.created_at,
    }));
}

function show(found: Orphan[], { output }: OrphansFlags): void {
  const all = summaries(found);
  const header = ['PROJECT', 'OWNER', 'KIND', 'NAME', 'STATE', 'CREATED', 'ID'];
  const rows = all.map(({ project, owner, kind, name, state, created, id }) => {
    return [project, owner.slice(0, 8), kind, name, state, created?.slice(0, 10), id];
  });
  printResult(output, { orphans: all }, (screen) => table(screen, header, rows, ['CREATED', 'ID']));
}

async function remove({ kube }: Management, found: Orphan[], ids: string[], flags: OrphansFlags): Promise<number> {
  const choose = (from: Orphan[]): Orphan[] => {
    const others = ids.filter((id) => !from.some(({ resource }) => resource.id === id));
    if (others.length > 0)
      throw new Error(`nothing was deleted, because these have an owner, lack our mark or are gone: ${few(others)}`);
    return from.filter(({ resource }) => ids.includes(resource.id));
  };
  let toDelete = choose(found);
  const projects = [...new Set(toDelete.map(({ project }) => project))];
  if (!flags.yes) {
    for (const { kind, name, id } of summaries(toDelete)) progress(`${kind} ${name} (${id})`);
    progress(CAUTION);
    const answer = await ask(
      `Delete ${plural(toDelete.length, 'resource')}, and the volumes of any server among them? Type "yes": `,
    );
    if (answer?.trim() !== 'yes') throw new Error('nothing was deleted; type "yes" in a terminal, or add --yes');
    // A restore may have brought an owner back while the question was open.
    toDelete = choose(await findOrphans(kube, projects));
  }

  const failures = new Map<string, string>();
  for (const project of projects) {
    const here = toDelete.filter((orphan) => orphan.project === project);
    for (const [id, reason] of await removeOrphans(project, here)) failures.set(id, reason);
  }
  for (const [id, reason] of failures) progress(`error: ${id} was not deleted: ${reason}`);
  if (flags.output) {
    printData(flags.output, { deleted: ids.filter((id) => !failures.has(id)), failed: Object.fromEntries(failures) });
  }
  return failures.size > 0 ? EXIT.foundProblems : EXIT.ok;
}
