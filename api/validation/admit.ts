import { convert } from '../conversion/convert.js';
import { pathInV1beta1 } from '../conversion/moves.js';
import { fieldOf, type JsonObject } from '../json.js';
import { V1BETA1, V1BETA2, type StoredObject } from '../resources.js';
import * as contents from './contents.js';
import { withPathPrefix, type FieldError } from './contents.js';
import * as corrections from './corrections.js';
import { clusterEdits, type EditRules, machineEdits, poolEdits, refusedEdits } from './edits.js';

interface Validation extends EditRules {
  at: string[];
  spec: unknown;
  problems: FieldError[];
}

function validationOf(object: JsonObject): Validation | undefined {
  const stored: unknown = object.apiVersion === V1BETA1 ? convert(object, V1BETA2) : object;
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- the schema is checked before admission
  const admitted = stored as StoredObject;
  const inTemplate = ['spec', 'template', 'spec'];
  switch (admitted.kind) {
    case 'OpenStackCluster': {
      const rules = { edits: clusterEdits(admitted), corrections: corrections.forCluster(admitted) };
      return { at: ['spec'], spec: admitted.spec, problems: [...contents.clusterProblems(admitted.spec)], ...rules };
    }
    case 'OpenStackClusterTemplate': {
      const { spec } = admitted.spec.template;
      const rules = { edits: clusterEdits(), corrections: corrections.forClusterTemplate(admitted) };
      return { at: inTemplate, spec, problems: [...contents.clusterTemplateProblems(spec)], ...rules };
    }
    case 'OpenStackMachine': {
      const rules = { edits: machineEdits(admitted), corrections: corrections.forMachine(admitted) };
      return { at: ['spec'], spec: admitted.spec, problems: [...contents.machineProblems(admitted.spec)], ...rules };
    }
    case 'OpenStackMachineTemplate': {
      const { spec } = admitted.spec.template;
      const rules = { edits: machineEdits(), corrections: corrections.forMachineTemplate(admitted) };
      return { at: inTemplate, spec, problems: [...contents.machineTemplateProblems(spec)], ...rules };
    }
    case 'OpenStackFloatingIPPool': {
      const rules = { edits: poolEdits(admitted), corrections: corrections.forPool(admitted) };
      return { at: ['spec'], spec: admitted.spec, problems: [], ...rules };
    }
    default:
      return undefined;
  }
}

const fingerprint = ({ path, message }: FieldError) => `${fieldOf(path)} ${message}`;

/**
 * Validates an object that fits its schema. The errors' paths are in the object's own version. Errors that the old
 * object already had are ignored, so that it can still be edited and deleted.
 */
export function admit(object: JsonObject, old?: JsonObject, { anyEdit = false } = {}): FieldError[] {
  const after = validationOf(object);
  if (!after) return [];
  const before = old && validationOf(old);
  const oldErrors = new Set(before?.problems.map(fingerprint));
  const problems = after.problems.filter((problem) => !oldErrors.has(fingerprint(problem)));
  const edits = before && !anyEdit ? refusedEdits(before, before.spec, after.spec) : [];
  return [...withPathPrefix(after.at, [...problems, ...edits])].map(({ path, message }) => ({
    path: object.apiVersion === V1BETA1 ? pathInV1beta1(String(object.kind), path) : path,
    message,
  }));
}
