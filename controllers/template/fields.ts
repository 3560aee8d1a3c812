// The fields of a template that can change while it has machines, each of which is passed on by itself.
import type { MachineSpec } from '../../api/index.js';
import { IN_PLACE } from '../../api/in-place.js';
import { isList } from '../../api/json.js';
import { digest } from '../../cloud/ownership/mark.js';

export interface Field {
  /** Its key in a `Digests`. A stored format. */
  name: string;
  /** The field of the spec that it is, or is in. */
  top: keyof MachineSpec;
  read: (spec: MachineSpec) => unknown;
  /** `spec`, with the value that `from` has. */
  copy: (from: MachineSpec, spec: MachineSpec) => MachineSpec;
}

/** A hash of each field's value, by the field's name. */
export type Digests = Record<string, string>;

/** `flavor` and `image` change only to correct one that the cloud does not have. */
const OF_MACHINE = [...IN_PLACE.machine, 'identityRef', 'flavor', 'image'] as const;

export function fieldsOf(template: MachineSpec): Field[] {
  const ofMachine = OF_MACHINE.map((key): Field => ({
    name: key,
    top: key,
    read: (spec) => spec[key],
    copy: (from, spec) => ({ ...spec, [key]: from[key] }),
  }));
  const ofPort = (index: number) =>
    IN_PLACE.port.map((key): Field => ({
      name: `ports[${index}].${key}`,
      top: 'ports',
      read: (spec) => spec.ports?.[index]?.[key],
      copy: (from, spec) => ({
        ...spec,
        ports: spec.ports?.map((port, at) => (at === index ? { ...port, [key]: from.ports?.[index]?.[key] } : port)),
      }),
    }));
  return [...ofMachine, ...[...(template.ports ?? []).keys()].flatMap(ofPort)];
}

/** The API server sorts the keys of what it returns, so equal values give equal text. */
export function digestOf(field: Field, spec: MachineSpec): string {
  const value = field.read(spec);
  return digest(JSON.stringify(value === undefined || (isList(value) && value.length === 0) ? null : value), 10);
}

export function digestsOf(template: MachineSpec): Digests {
  return Object.fromEntries(fieldsOf(template).map((field) => [field.name, digestOf(field, template)]));
}
