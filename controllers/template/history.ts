// What is stored about a template's edits, so that only the fields that changed reach its machines. A stored format.
//
// A machine's annotation has the template's values as that machine last got them. One without it goes by the template's
// own history, so a template that was never edited costs no write to its machines.
import { z } from 'zod';
import type { OpenStackMachine, OpenStackMachineTemplate } from '../../api/index.js';
import { GROUP } from '../../api/resources.js';
import { parseJson } from '../../runtime/json.js';
import type { Digests } from './fields.js';

/** On both kinds. */
export const EDITS_ANNOTATION = `${GROUP}/template-edits`;

/** In place of a digest: the field is to be passed on, whatever its value. */
export const EDITED = 'edited';

const digests = z.record(z.string(), z.string());

/** `uid` tells whether the template has been moved since, which gives every object a new age. */
const templateHistory = z.object({ uid: z.string(), fields: digests });
export type TemplateHistory = z.infer<typeof templateHistory>;

const machineHistory = z.union([z.object({ fields: digests }), z.object({ earlierTemplate: z.literal(true) })]);
export type MachineHistory = z.infer<typeof machineHistory>;

function parse<T>(schema: z.ZodType<T>, text: string | undefined): T | undefined {
  return schema.safeParse(parseJson(text ?? '')).data;
}

/** The annotation survives a move, and the status survives `kubectl replace`. */
export function templateHistoryOf({ metadata, status }: OpenStackMachineTemplate): TemplateHistory | undefined {
  return parse(templateHistory, status?.edits) ?? parse(templateHistory, metadata.annotations?.[EDITS_ANNOTATION]);
}

export function machineHistoryOf({ metadata }: OpenStackMachine): MachineHistory | undefined {
  return parse(machineHistory, metadata.annotations?.[EDITS_ANNOTATION]);
}

/** A field that has changed once stays `EDITED`: a machine may still be cloned from a copy that has its old value. */
export function withEdits(history: TemplateHistory, current: Digests): TemplateHistory {
  const fields = Object.entries(current).map(([name, now]): [string, string] => [
    name,
    (history.fields[name] ?? now) === now ? now : EDITED,
  ]);
  return { ...history, fields: Object.fromEntries(fields) };
}
