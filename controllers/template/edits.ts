import type { MachineSpec, OpenStackMachine, OpenStackMachineTemplate } from '../../api/index.js';
import { isObject, type JsonObject } from '../../api/json.js';
import { GROUP, openStackMachineTemplates } from '../../api/resources.js';
import { admit } from '../../api/validation/admit.js';
import { machineEdits, refusedEdits } from '../../api/validation/edits.js';
import { few } from '../../cloud/user-error.js';
import { keyOf } from '../../runtime/objects.js';
import { sameJson } from '../../runtime/status.js';
import { clusterOf, isPaused } from '../kubernetes/informers.js';
import { CLUSTER_GROUP } from '../kubernetes/other-kinds.js';
import { editorOf, hasMovedAway, isDeleting } from '../kubernetes/metadata.js';
import { done, type Result } from '../framework/result.js';
import type { ReconcileContext } from '../framework/context.js';
import { digestOf, digestsOf, fieldsOf, type Digests, type Field } from './fields.js';
import {
  EDITED,
  EDITS_ANNOTATION,
  machineHistoryOf,
  templateHistoryOf,
  withEdits,
  type MachineHistory,
  type TemplateHistory,
} from './history.js';
import { whyKeepCredentials } from './identity.js';
import { pendingFields } from './pending.js';

type TemplateContext = ReconcileContext<OpenStackMachineTemplate>;

/** Passes on to a template's machines the fields that have changed. The result says who could not be given them. */
export async function pushEdits(context: TemplateContext): Promise<Result> {
  const { deps, object } = context;
  if (!clusterOf(deps.informers, object) && clonesOf(context).length === 0) return done;
  const current = digestsOf(object.spec.template.spec);
  const history = withEdits(templateHistoryOf(object) ?? (await beginHistory(context, current)), current);
  await storeHistory(context, history);

  const held: { name: string; result: Result }[] = [];
  for (const { metadata } of clonesOf(context)) {
    // Read again, since the writes to those before it took time.
    const machine = deps.informers.openStackMachines.get(keyOf(metadata));
    if (!machine || isPaused(deps.informers, machine)) continue;
    const own = machineHistoryOf(machine);
    if ((own && 'earlierTemplate' in own) || (history.uid === object.metadata.uid && isOlder(machine, object)))
      continue;
    const result = await update(context, machine, { ...history.fields, ...own?.fields }, current);
    if (result) held.push({ name: metadata.name, result });
  }
  const result = held[0]?.result;
  if (!result) return done;
  const names = held.filter((each) => each.result.reason === result.reason).map(({ name }) => name);
  return { ...result, message: `identityRef is not passed on to ${few(names.sort())}: ${result.message}` };
}

/** The machines that were cloned from a template of this name. */
function clonesOf({ deps, object }: TemplateContext): OpenStackMachine[] {
  const kind = `${openStackMachineTemplates.kind}.${GROUP}`;
  return deps.informers.openStackMachines
    .byIndex('template', keyOf(object.metadata))
    .filter(({ metadata }) => metadata.annotations?.[`${CLUSTER_GROUP}/cloned-from-groupkind`] === kind)
    .filter((machine) => !isDeleting(machine) && !hasMovedAway(machine));
}

function isOlder({ metadata }: OpenStackMachine, template: OpenStackMachineTemplate): boolean {
  return (metadata.creationTimestamp ?? '') < (template.metadata.creationTimestamp ?? '');
}

/** Whether it differs from the template in what neither can change. */
function isOfOtherShape({ spec }: OpenStackMachine, template: MachineSpec): boolean {
  const rules = { edits: { ...machineEdits(), identityRef: true as const }, corrections: {} };
  return [...refusedEdits(rules, template, spec)].length > 0;
}

/** Notes on each machine that is here already what the template's history cannot say of it. */
async function beginHistory(context: TemplateContext, current: Digests): Promise<TemplateHistory> {
  const { object } = context;
  for (const machine of clonesOf(context)) {
    const own = machineHistoryOf(machine);
    if (own && 'earlierTemplate' in own) continue;
    if (isOlder(machine, object) || (!own && isOfOtherShape(machine, object.spec.template.spec))) {
      await write(context, machine, { earlierTemplate: true });
    } else if (!own) {
      const pending = (await pendingFields(context, machine)).map(({ name }): [string, string] => [name, EDITED]);
      if (pending.length > 0) await write(context, machine, { fields: { ...current, ...Object.fromEntries(pending) } });
    }
  }
  return { uid: object.metadata.uid, fields: current };
}

async function storeHistory(context: TemplateContext, history: TemplateHistory): Promise<void> {
  const text = JSON.stringify(history);
  context.status.edits = text;
  // The status wins, so it must not be left behind the annotation.
  if (context.object.status?.edits !== undefined) await context.saveStatus();
  if (context.object.metadata.annotations?.[EDITS_ANNOTATION] !== text)
    await context.patch({ metadata: { annotations: { [EDITS_ANNOTATION]: text } } });
}

/** Gives a machine the fields in which `current` differs from what it `got`, and returns what held one back. */
async function update(
  context: TemplateContext,
  machine: OpenStackMachine,
  got: Digests,
  current: Digests,
): Promise<Result | undefined> {
  if (sameJson(got, current)) return undefined;
  const template = context.object.spec.template.spec;
  const fields = { ...current };
  let { spec } = machine;
  let blocker;
  for (const field of fieldsOf(template)) {
    const { name } = field;
    const before = got[name] ?? current[name] ?? EDITED;
    if (before === current[name] || digestOf(field, spec) === current[name]) continue;
    if (name === 'identityRef') blocker = await whyKeepCredentials(context, machine, template.identityRef);
    if (!(name === 'identityRef' && blocker) && canTake(machine, field, template)) spec = field.copy(template, spec);
    else fields[name] = before;
  }
  if (!sameJson(fields, got)) await write(context, machine, { fields }, spec);
  return blocker;
}

/** A corrected flavor or image is only for a machine that has no server. */
function canTake(machine: OpenStackMachine, field: Field, template: MachineSpec): boolean {
  return admit({ ...machine, spec: field.copy(template, machine.spec) }, { ...machine }).length === 0;
}

async function write(
  { deps, call }: TemplateContext,
  machine: OpenStackMachine,
  history: MachineHistory,
  spec = machine.spec,
): Promise<void> {
  const annotations = { [EDITS_ANNOTATION]: JSON.stringify(history) };
  const edit = { metadata: { annotations }, spec: mergePatch(machine.spec, spec) };
  await editorOf(deps.kube, deps.informers.openStackMachines, call.signal).patch(machine, edit);
}

/** What turns one object into the other. A key that has gone has to be named, or the merge would keep it. */
function mergePatch(before: JsonObject, after: JsonObject): JsonObject {
  const changed = Object.keys({ ...before, ...after }).filter((key) => !sameJson(before[key], after[key]));
  return Object.fromEntries(
    changed.map((key) => {
      const [old, value] = [before[key], after[key]];
      return [key, isObject(old) && isObject(value) ? mergePatch(old, value) : (value ?? null)];
    }),
  );
}
