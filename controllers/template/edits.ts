import type { MachineSpec, OpenStackMachineTemplate } from '../../api/index.js';
import { GROUP, openStackMachineTemplates } from '../../api/resources.js';
import { digest } from '../../cloud/mark.js';
import { keyOf } from '../../runtime/objects.js';
import { editObject, isDeleting } from '../metadata.js';
import type { Pass } from '../reconcile/pass.js';
import { CLUSTER_GROUP } from '../kubernetes.js';

/** Stands for the template's values that a machine last got, so that a later edit of the machine itself stays. */
const APPLIED = `${GROUP}/template-edits`;

/** Passes on to a template's machines what can be changed in place. */
export async function pushEdits({ object, world, call }: Pass<OpenStackMachineTemplate>): Promise<void> {
  if ((object.metadata.generation ?? 1) === 1) return;
  const { spec } = object.spec.template;
  const applied = digest(JSON.stringify(editsFor(spec, spec)), 16);
  const machines = world.caches.openStackMachines;
  for (const { metadata } of machines.byIndex('template', keyOf(object.metadata))) {
    const machine = machines.get(keyOf(metadata));
    const annotations = machine?.metadata.annotations ?? {};
    const isClone =
      annotations[`${CLUSTER_GROUP}/cloned-from-groupkind`] === `${openStackMachineTemplates.kind}.${GROUP}`;
    if (!machine || !isClone || isDeleting(machine) || annotations[APPLIED] === applied) continue;
    const edit = { metadata: { annotations: { [APPLIED]: applied } }, spec: editsFor(spec, machine.spec) };
    await editObject(world.kube, machines, machine, edit, call.signal);
  }
}

function editsFor(template: MachineSpec, machine: MachineSpec) {
  return {
    tags: template.tags ?? null,
    serverMetadata: template.serverMetadata ?? null,
    identityRef: template.identityRef ?? null,
    ports: machine.ports?.map((port, index) => {
      const { tags, allowedAddressPairs } = template.ports?.[index] ?? port;
      return { ...port, tags, allowedAddressPairs };
    }),
  };
}
