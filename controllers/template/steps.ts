import type { OpenStackMachineTemplate } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import type { ReconcileContext } from '../framework/context.js';
import { NO_CREDENTIALS } from '../framework/reconcile.js';
import { done, waiting, type Result } from '../framework/result.js';
import type { Step } from '../framework/steps.js';
import { openStackClusterOf } from '../kubernetes/informers.js';
import { flavorsOf } from '../resources/server/fallback.js';
import { glanceImageRef } from '../resources/server/image.js';
import { capacityOf, nodeInfoOf, withEphemeralStorage } from './capacity.js';
import { pushEdits } from './edits.js';
import { EDITED, templateHistoryOf } from './history.js';

type TemplateContext = ReconcileContext<OpenStackMachineTemplate>;

/** In this order, since an edit may be what gives the machines working credentials again. */
export const templateSteps = (belongsToCluster: boolean): Step<TemplateContext>[] => [
  { name: 'edits', condition: 'MachinesSynced', run: pushEdits },
  // A ClusterClass's template belongs to no cluster, and may hold names that are only there to be patched.
  ...(belongsToCluster ? [{ name: 'capacity', blocksReady: true, run: reportCapacity }] : []),
];

/** Once a template's flavor and image have been found they cannot change, so only other `fallbackFlavors` are a reason to look again. */
async function reportCapacity(context: TemplateContext): Promise<Result> {
  const { object, status, deps, call } = context;
  status.capacity &&= withEphemeralStorage(status.capacity);
  const isReady = conditionOf(object, 'Ready')?.status === 'True';
  const isEdited = (status.observedGeneration ?? object.metadata.generation) !== object.metadata.generation;
  // While the template is not Ready, its flavor may be corrected.
  if (isEdited && (!isReady || templateHistoryOf(object)?.fields.fallbackFlavors === EDITED))
    status.capacity = undefined;
  if (status.capacity && isReady) return done;

  const { spec } = object.spec.template;
  const identityRef = spec.identityRef ?? openStackClusterOf(deps.informers, object)?.spec.identityRef;
  if (!identityRef) return waiting('WaitingForClusterInfrastructure', NO_CREDENTIALS);
  const { project } = await deps.credentials.open(object, identityRef, call);
  const flavors = [];
  for (const flavor of await flavorsOf({ context, project }, spec))
    flavors.push({ ...flavor, extraSpecs: await project.references.extraSpecs(flavor.id) });
  const extraSpecs = flavors[0]?.extraSpecs ?? {};
  status.capacity = capacityOf(spec, flavors);
  status.nodeInfo ??= nodeInfoOf(extraSpecs);
  // This is all that the autoscaler needs, so it does not wait for Glance.
  await context.saveStatus();

  const image = await glanceImageRef(context, spec.image);
  if (image.wait) return image.wait;
  status.nodeInfo = nodeInfoOf(extraSpecs, await project.references.image(image.value));
  return done;
}
