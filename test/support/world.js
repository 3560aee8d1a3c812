import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { expect } from 'chai';
import { kubectl } from '#hack/lab/control-plane.js';
import { resourceOf } from '#hack/lab/kinds.js';
import { nodeName, startKubelet } from '#hack/lab/kubelet.js';
import { Manager } from '#hack/lab/manager.js';
import { owned, snapshot } from '#hack/lab/project.js';
import { eventually } from '#hack/lab/wait.js';
import { realProject, simulatedProject } from './clouds.js';
import * as manifests from './manifests.js';
import { discard, NAMESPACE_PREFIX, never, privatePlane, QUICK_FLAGS, sharedPlane, unmanagedPlane } from './planes.js';
import { report } from './report.js';

/** Every object and patch that a passing test of the provider has had accepted, for the test of field coverage. */
export const exercised = [];

/** A kind's name, or `{ kind, apiVersion }` for another version or an unusual kind. */
const resource = (kind) => (typeof kind === 'string' ? resourceOf(kind) : resourceOf(kind.kind, kind.apiVersion));

/**
 * What one test works in: a namespace with the Secrets `credentials` and `bootstrap`, and a project of the same name.
 *
 * Options, each for a test that would otherwise disturb others:
 * - `cloud`: settings for a simulated cloud of its own.
 * - `manager`: `{ args, env }` for a manager of its own, to stop and start; `false` to start with none.
 * - `plane`: `{ kubeadm }` for a control plane of its own, to restart. It takes many seconds.
 *
 * Properties: `namespace`; `plane`, `kube` and `manager`; `api` and `admin` (plain HTTP to the cloud, as the project's
 * user and as an administrator); `cloud` (the simulated cloud itself); `signal` (aborts when the test is over).
 */
export class World {
  namespace = NAMESPACE_PREFIX + randomBytes(4).toString('hex');
  notes = [];
  #options;
  #written = [];
  #cleanUps = [];
  #over = new AbortController();
  signal = this.#over.signal;

  constructor(options) {
    this.#options = options;
    setMaxListeners(0, this.signal);
  }

  // Kubernetes. Names are in the test's namespace.

  #ref(kind, name, namespace = this.namespace) {
    return resource(kind).namespaced ? { name, namespace } : { name };
  }

  /** Applies objects and lists of them, server-side and in order. An unknown field is an error. */
  async apply(...objects) {
    for (const object of objects.flat(Infinity)) {
      const ref = this.#ref(object, object.metadata.name, object.metadata.namespace);
      const body = { ...object, metadata: { ...object.metadata, ...ref } };
      await this.kube.patch(resource(object), ref, body, never, { type: 'apply' });
      this.#written.push(body);
    }
  }

  /** A merge patch, unless `options` say otherwise: `{ type: 'json' }`, `{ subresource: 'status' }`. */
  async patch(kind, name, body, options) {
    const patched = await this.kube.patch(resource(kind), this.#ref(kind, name), body, never, options);
    this.#written.push({ ...resource(kind), spec: body.spec });
    return patched;
  }

  get(kind, name) {
    return this.kube.get(resource(kind), this.#ref(kind, name), never);
  }

  list(kind, labelSelector) {
    return this.kube.list(resource(kind), { ...this.#ref(kind), labelSelector }, never);
  }

  /** Asks for deletion, and does not wait. */
  remove(kind, name) {
    return this.kube.remove(resource(kind), this.#ref(kind, name), never);
  }

  async delete(kind, name) {
    await this.remove(kind, name);
    await this.gone(kind, name);
  }

  kubectl(args, input) {
    return kubectl(this.plane, ['--namespace', this.namespace, ...args], input);
  }

  /** The message with which the API server refuses a write: `await t.refusal(t.patch(...))`. */
  async refusal(write) {
    const error = await write.then(
      () => expect.fail('the write was accepted'),
      (error) => error,
    );
    expect(error.status, error.message).to.be.oneOf([400, 403, 422]);
    return error.message;
  }

  async events(name) {
    return (await this.list('Event')).filter(({ involvedObject }) => involvedObject.name === name);
  }

  /** Gives Machines Nodes, so that they reach Running. Call it before making the cluster. */
  kubelet() {
    return startKubelet(this.plane, this.signal, this.namespace);
  }

  node(machine) {
    return this.get('Node', nodeName({ namespace: this.namespace, name: machine }));
  }

  /** Sets the condition Ready of a Machine's Node, as its kubelet or Kubernetes would. */
  setNodeReady(machine, status, fields) {
    const conditions = [{ type: 'Ready', status, lastTransitionTime: new Date().toISOString(), ...fields }];
    const name = nodeName({ namespace: this.namespace, name: machine });
    return this.patch('Node', name, { status: { conditions } }, { subresource: 'status' });
  }

  // Waiting.

  /** Tries `attempt` until it stops throwing, and gives its result. */
  eventually(attempt, timeoutMs = Number(process.env.TEST_PATIENCE_MS) || (this.cloud ? 90_000 : 300_000)) {
    return eventually(attempt, { timeoutMs, hopeless: () => this.signal.aborted });
  }

  /** Waits for a condition to have a status and, if given, a message that matches or includes `message`. */
  condition(kind, name, type, status = 'True', message = '') {
    return this.eventually(async () => {
      const found = (await this.get(kind, name))?.status?.conditions?.find((each) => each.type === type);
      const what = `${type} of ${resource(kind).kind} ${name}`;
      expect(found?.status, what).to.equal(status);
      expect(found.message, what).to[message instanceof RegExp ? 'match' : 'include'](message);
      return found;
    });
  }

  /** Waits for an OpenStackCluster or OpenStackMachine to be provisioned, and gives it. */
  provisioned(kind, name) {
    return this.eventually(async () => {
      const object = await this.get(kind, name);
      expect(object?.status?.initialization?.provisioned, `${kind} ${name} is provisioned`).to.equal(true);
      return object;
    });
  }

  gone(kind, name) {
    return this.eventually(async () => {
      expect(Boolean(await this.get(kind, name)), `${resource(kind).kind} ${name} exists`).to.equal(false);
    });
  }

  /** Applies `cluster(spec, options)` of manifests.js, and gives the OpenStackCluster once it is provisioned. */
  async cluster(spec, options) {
    await this.apply(manifests.cluster(spec, options));
    return this.provisioned('OpenStackCluster', options?.name ?? 'demo');
  }

  /** Applies `machine(name, spec, options)` of manifests.js, and gives the OpenStackMachine once it is provisioned. */
  async machine(name, spec, options) {
    await this.apply(manifests.machine(name, spec, options));
    return this.provisioned('OpenStackMachine', name);
  }

  /** Times `work` and prints that with the test. A time is never asserted: a busy machine would fail it. */
  async measure(what, work) {
    const started = performance.now();
    const result = await work();
    this.notes.push(`measured: ${what}: ${((performance.now() - started) / 1000).toFixed(1)} s`);
    return result;
  }

  // The cloud, as its API shows it. The collections are those of hack/lab/project.ts.

  /** The project's servers, ports, volumes and so on, narrowed to those with the fields of `where`. */
  async owned(collection, where = {}) {
    const all = await owned(this.api, collection);
    return all.filter((each) => Object.entries(where).every(([key, value]) => each[key] === value));
  }

  /** As `owned`, when there must be exactly one. */
  async one(collection, where = {}) {
    const found = await this.owned(collection, where);
    expect(found.length, `number of ${collection} with ${JSON.stringify(where)}`).to.equal(1);
    return found[0];
  }

  server(name) {
    return this.one('servers', { name });
  }

  /** A line for each thing in the project. */
  snapshot() {
    return snapshot(this.api);
  }

  /** The manager's requests to the simulated cloud for this project, narrowed as in hack/proxy/traffic.ts. */
  requests(match) {
    return this.cloud.traffic.find({ project: this.namespace, ...match });
  }

  /** The `server` of each request to create one. */
  serverCreates() {
    return this.requests({ method: 'POST', path: '/servers' }).map(({ body }) => body.server);
  }

  // Life cycle.

  /** Runs `action` when the test is over, the latest first. */
  defer(action) {
    this.#cleanUps.unshift(action);
  }

  /** Starts a manager for this namespace, as `t.manager`. Only in a world with the option `manager`. */
  async startManager({ args = [], ...options } = {}) {
    const all = [...QUICK_FLAGS, `--namespace=${this.namespace}`, ...args];
    const manager = await Manager.start(this.plane, { ...options, args: all });
    this.defer(() => manager.stop());
    return (this.manager = manager);
  }

  async #openPlane() {
    const { plane, manager } = this.#options;
    if (plane) {
      const own = await privatePlane(plane, manager || {});
      this.defer(() => Promise.all([own.manager.stop(), own.plane.stop(), own.kube.close()]));
      return Object.assign(this, own);
    }
    Object.assign(this, await (manager === undefined ? sharedPlane(this.#options) : unmanagedPlane()));
    if (!process.env.TEST_KEEP) this.defer(() => discard(this.kube, this.namespace));
    if (manager) await this.startManager(manager);
  }

  async open() {
    const { realCloud, cloud } = this.#options;
    const project = await (realCloud ? realProject(this.namespace) : simulatedProject(this.namespace, cloud));
    Object.assign(this, { cloud: project.cloud, api: project.api, admin: project.admin });
    if (project.release) this.defer(project.release);
    await this.#openPlane();
    await this.apply(
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: this.namespace } },
      manifests.credentials(this.api.account),
      manifests.secret('bootstrap', { value: manifests.BOOTSTRAP_DATA, format: 'cloud-config' }),
    );
    // A project that is not ours to purge is left to the manager to clean.
    if (project.borrowed) this.defer(() => this.delete('Namespace', this.namespace));
  }

  passed() {
    exercised.push(...this.#written.splice(0));
  }

  /** Adds the state of this world to an error. */
  async explain(error) {
    if (!this.manager) return;
    const text = await report(this).catch((failure) => `(no report: ${failure.message})`);
    error.stack = `${error.stack}\n${text}`;
  }

  async close() {
    try {
      for (const action of this.#cleanUps) await action();
    } finally {
      this.#over.abort();
    }
  }
}
