import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { certificateOf, kubectl, type KubeAccess } from './control-plane.js';
import { ROOT } from './paths.js';
import { run, type Environment } from './processes.js';
import { tool } from './tools.js';
import { eventually } from './wait.js';

const hook = z.looseObject({
  clientConfig: z.looseObject({
    url: z.string().optional(),
    service: z.looseObject({ path: z.string().default('') }).optional(),
  }),
});

const component = z.looseObject({
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), labels: z.record(z.string(), z.string()).optional() }),
  webhooks: z.array(hook).optional(),
  spec: z.looseObject({ conversion: z.looseObject({ webhook: hook.optional() }).optional() }).optional(),
});

type Component = z.infer<typeof component>;

const isDefinition = ({ kind }: Component): boolean => kind === 'CustomResourceDefinition';
const asList = (items: object[]): string => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

/** Fills in `${NAME}` and `${NAME:=default}`, as clusterctl does. */
export function substitute(text: string, variables: Environment = {}): string {
  return text.replace(/\$\{(\w+)(?::?[=-]([^}]*))?\}/g, (_, name: string, fallback: string | undefined) => {
    const value = variables[name] ?? fallback;
    if (value === undefined) throw new Error(`the variable ${name} has no value`);
    return value;
  });
}

export async function ourComponents(): Promise<string> {
  return run(await tool('kustomize'), ['build', join(ROOT, 'config/default')]);
}

async function apply(plane: KubeAccess, items: object[]): Promise<void> {
  await kubectl(plane, ['apply', '--server-side', '--force-conflicts', '--validate=false', '-f', '-'], asList(items));
}

async function define(plane: KubeAccess, definitions: object[]): Promise<void> {
  await apply(plane, definitions);
  // `kubectl wait` fails, and does not wait, on a definition that has no conditions yet.
  await eventually(() => kubectl(plane, ['wait', '--for=condition=Established', '-f', '-'], asList(definitions)));
}

/** clusterctl insists on cert-manager, but only checks that an Issuer and a Certificate can be created. */
export function standInForCertManager(plane: KubeAccess): Promise<void> {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const definitions = Object.entries({ Issuer: 'issuers', Certificate: 'certificates' }).map(([kind, plural]) => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.cert-manager.io` },
    spec: {
      group: 'cert-manager.io',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  }));
  return define(plane, definitions);
}

function sendWebhooksTo(plane: KubeAccess, components: Component[], port: number): void {
  const caBundle = certificateOf(plane).toString('base64');
  for (const each of components.flatMap(({ webhooks, spec }) => webhooks ?? spec?.conversion?.webhook ?? [])) {
    const { service, url = '' } = each.clientConfig;
    each.clientConfig = { url: `https://127.0.0.1:${port}${service?.path ?? new URL(url).pathname}`, caBundle };
  }
}

/** Points the webhooks of an installed provider, such as `cluster-api`, at a loopback port. */
export async function redirectWebhooks(plane: KubeAccess, provider: string, port: number): Promise<void> {
  const kinds = 'validatingwebhookconfigurations,mutatingwebhookconfigurations,customresourcedefinitions';
  const listed = await kubectl(plane, ['get', kinds, '-l', `cluster.x-k8s.io/provider=${provider}`, '-o', 'json']);
  const { items } = z.object({ items: z.array(component) }).parse(JSON.parse(listed));
  const hooked = items.filter(({ webhooks, spec }) => webhooks ?? spec?.conversion?.webhook);
  sendWebhooksTo(plane, hooked, port);
  for (const { metadata } of hooked) delete metadata.resourceVersion;
  await kubectl(plane, ['replace', '--validate=false', '-f', '-'], asList(hooked));
}

/**
 * Installs or updates a provider's components, with its webhooks sent to a loopback port. Without a port there are no
 * webhooks, so only the stored version of each kind is of use.
 */
export async function installProvider(plane: KubeAccess, yaml: string, webhookPort?: number): Promise<void> {
  let components = parseAllDocuments(substitute(yaml))
    .map((document) => component.parse(document.toJS()))
    .filter(({ kind }) => kind !== 'Issuer' && kind !== 'Certificate');
  if (webhookPort === undefined) {
    components = components.filter(({ webhooks }) => !webhooks);
    for (const { spec } of components) delete spec?.conversion;
  } else {
    sendWebhooksTo(plane, components, webhookPort);
  }
  // By this label `clusterctl move` finds the kinds to take along.
  for (const { metadata } of components) metadata.labels = { ...metadata.labels, 'clusterctl.cluster.x-k8s.io': '' };
  const others = components.filter((each) => !isDefinition(each));
  await define(plane, components.filter(isDefinition));
  await apply(plane, others);
}
