import { EXIT } from '../shared/exit.js';
import { withManagement } from '../shared/management.js';
import type { CloudFlags, Format, KubeFlags } from '../shared/options.js';
import { printResult, progress } from '../shared/output.js';
import { askCloud } from './ask-cloud.js';
import { blockersOf, findingsOfTree } from './blockers.js';
import { findingsOfClusterApi } from './cluster-api.js';
import { findingsOf, findingsOfInfrastructure } from './conditions.js';
import { drawDescription } from './draw.js';
import { readObjects } from './objects.js';

export interface DescribeFlags extends KubeFlags, CloudFlags {
  output?: Format;
}

export function describeCluster(name: string, flags: DescribeFlags): Promise<number> {
  return withManagement(flags, async (management) => {
    const { theirs, ours } = await readObjects(management, name);
    const tree = ours ? await askCloud(management, ours, flags) : { resources: [], cloudErrors: [] };
    const reported = ours
      ? [...findingsOfInfrastructure(ours.infrastructure), ...[...ours.pools, ...ours.machines].flatMap(findingsOf)]
      : [];
    const seen = tree.resources.flatMap((node) => findingsOfTree(node, reported));

    const description = { ...blockersOf([...reported, ...seen, ...findingsOfClusterApi(theirs, ours)]), ...tree };
    printResult(flags.output, description, (screen) => drawDescription(screen, description));
    for (const error of tree.cloudErrors)
      progress(`warning: the cloud could not be asked, so only recorded ids are shown: ${error}`);
    if (description.blocking.length > 0) return EXIT.foundProblems;
    return tree.cloudErrors.length > 0 ? EXIT.couldNotRun : EXIT.ok;
  });
}
