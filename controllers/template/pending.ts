// Which edits a machine has yet to get from a template that has no history: one that an earlier release looked after,
// or that was edited before we first saw it.
import type { MachineSpec, OpenStackMachine, OpenStackMachineTemplate } from '../../api/index.js';
import { isByManager, managedFieldsOf, owns } from '../../api/mutation/managed-fields.js';
import { openStackMachines } from '../../api/resources.js';
import { digest } from '../../cloud/ownership/mark.js';
import type { ReconcileContext } from '../framework/context.js';
import { digestOf, fieldsOf, type Field } from './fields.js';
import { EDITS_ANNOTATION } from './history.js';

/** Each one doubles the combinations to try. */
const MOST_FIELDS_SEARCHED = 10;

export async function pendingFields(
  context: ReconcileContext<OpenStackMachineTemplate>,
  machine: OpenStackMachine,
): Promise<Field[]> {
  const { metadata, spec, status } = context.object;
  const template = spec.template.spec;
  const differing = fieldsOf(template).filter((field) => digestOf(field, template) !== digestOf(field, machine.spec));
  const found = explainHash(template, machine, differing.filter(isHashed));
  const unexplained = found ? differing.filter((field) => !isHashed(field)) : differing;
  // The generation was reported only once its edits had been passed on.
  const isCaughtUp = metadata.generation === 1 || status?.observedGeneration === metadata.generation;
  const inferred = isCaughtUp || unexplained.length === 0 ? [] : await neverEdited(context, machine, unexplained);
  return [...(found ?? []), ...inferred];
}

/**
 * An earlier release left one hash of all the template's values that the machine last got. Each of those is still either
 * in the template or in the machine, so the combination that gives the hash tells which the template has changed.
 */
function explainHash(template: MachineSpec, machine: OpenStackMachine, differing: Field[]): Field[] | undefined {
  const hash = machine.metadata.annotations?.[EDITS_ANNOTATION];
  if (hash === undefined) return undefined;
  const combinations = differing
    .slice(0, MOST_FIELDS_SEARCHED)
    .reduce<Field[][]>((all, field) => [...all, ...all.map((each) => [...each, field])], [[]]);
  return combinations.find(
    (changed) => hashOf(changed.reduce((spec, field) => field.copy(machine.spec, spec), template)) === hash,
  );
}

const isHashed = ({ top }: Field) => ['tags', 'serverMetadata', 'identityRef', 'ports'].includes(top);

/** A stored format. */
function hashOf({ tags, serverMetadata, identityRef, ports }: MachineSpec): string {
  const sorted = (port: object) => Object.fromEntries(Object.entries(port).sort(([a], [b]) => (a < b ? -1 : 1)));
  const values = {
    tags: tags ?? null,
    serverMetadata: serverMetadata ?? null,
    identityRef: identityRef ?? null,
    ports: ports?.map(sorted),
  };
  return digest(JSON.stringify(values), 16);
}

/** The fields that nobody has written but we and whoever made the machine. The cache does not keep who wrote what. */
async function neverEdited(
  { deps, call }: ReconcileContext<OpenStackMachineTemplate>,
  machine: OpenStackMachine,
  fields: Field[],
): Promise<Field[]> {
  const stored = await deps.kube.get(openStackMachines, machine.metadata, call.signal);
  const editors = managedFieldsOf(stored ?? {}).filter(
    (entry) => !isByManager(entry) && !owns(entry, ['spec', 'image']),
  );
  return fields.filter(({ top }) => !editors.some((entry) => owns(entry, ['spec', top])));
}
