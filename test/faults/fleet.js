// Many small clusters on the rig's clock, each with an application credential of its own.
import { expect } from 'chai';
import { resourceOf } from '#hack/lab/kinds.js';
import { accountIn } from '#hack/lab/openstack-api.js';
import * as manifests from '../support/manifests.js';
import { never } from '../support/planes.js';
import { inLane } from './lanes.js';
import { Rig } from './rig.js';

const PATIENCE_MS = 180_000;
const KINDS = ['OpenStackMachine', 'OpenStackCluster', 'Machine', 'Cluster'];

class Fleet {
  /** Each cluster's application credential, by the cluster's name. */
  credentials = new Map();
  /** What the manager has sent to the cloud: the request, with its `reply`, and the `cluster` whose token it had. */
  requests = [];
  kubernetesWrites = 0;
  /** Gets each of those requests, and returns the fault for it, if any. */
  choose = () => undefined;

  constructor(rig) {
    this.rig = rig;
    this.cloud = rig.cloud;
    rig.disturb = async (request, context) => {
      if (request.service === 'kubernetes') {
        this.kubernetesWrites += Number(request.method !== 'GET');
        return context.forward();
      }
      const { credential } = this.cloud.identity.tokens.get(request.headers['x-auth-token']) ?? {};
      const [cluster] = [...this.credentials].find(([, each]) => each === credential) ?? [];
      const sent = { ...request, cluster };
      this.requests.push(sent);
      return (sent.reply = await (this.choose(sent) ?? (() => context.forward()))(request, context));
    };
  }

  /** Gives a cluster a new credential. It has all of its user's roles, unless `roles` is a set of some. */
  async logInAnew(name, project = 'demo', roles) {
    const { credential, cloudsYaml } = this.cloud.addCredential(project, { roles });
    const secret = manifests.credentials(accountIn(cloudsYaml, project), { name });
    await (this.credentials.has(name) ? this.rig.patch('Secret', name, secret) : this.rig.create(secret));
    this.credentials.set(name, credential);
  }

  revoke(name) {
    this.cloud.identity.credentials.delete(this.credentials.get(name).id);
  }

  /** Brings up the clusters, with the machines `<cluster>-0` and so on. */
  async up(names, { machines = 1, projectOf = () => 'demo', rolesOf = {}, machineSpec } = {}) {
    await Promise.all(
      names.map(async (name) => {
        await this.logInAnew(name, projectOf(name), rolesOf[name]);
        const identityRef = { ...manifests.identityRef, name };
        await this.#createPair(manifests.cluster({ identityRef }, { name, labels: { team: 'web' } }), name);
        const status = { initialization: { infrastructureProvisioned: true } };
        await this.rig.patch('Cluster', name, { status }, { subresource: 'status' });
        for (let index = 0; index < machines; index++) await this.addMachine(name, `${name}-${index}`, machineSpec);
      }),
    );
    for (const name of names)
      for (let index = 0; index < machines; index++)
        await this.condition('OpenStackMachine', `${name}-${index}`, 'Ready');
    await this.wait(5000);
  }

  addMachine(cluster, name, spec) {
    return this.#createPair(manifests.machine(name, spec, { cluster }), cluster);
  }

  async #createPair([infrastructure, core], cluster) {
    const { name, uid } = (await this.rig.create(core)).metadata;
    const ownerReferences = [{ apiVersion: core.apiVersion, kind: core.kind, name, uid, controller: true }];
    const labels = { 'cluster.x-k8s.io/cluster-name': cluster };
    await this.rig.create({ ...infrastructure, metadata: { name, labels, ownerReferences } });
  }

  server(name) {
    return this.cloud.state.servers.where({ name })[0];
  }

  async hostOf(machine) {
    return (await this.rig.get('OpenStackMachine', machine)).status.hostID;
  }

  async conditionOf(kind, name, type) {
    return (await this.rig.get(kind, name))?.status?.conditions?.find((each) => each.type === type) ?? {};
  }

  /** Lets time pass, and gives the requests that were sent meanwhile. */
  async wait(ms) {
    const { rig } = this;
    const [end, earlier] = [rig.clock.now() + ms, this.requests.length];
    for (await rig.rest(); rig.clock.now() < end; await rig.rest()) await rig.tick(end);
    return this.requests.slice(earlier);
  }

  /** Lets time pass until `attempt` stops throwing. Gives the time that this took. */
  async until(attempt, patienceMs = PATIENCE_MS) {
    const began = this.rig.clock.now();
    for (;;) {
      await this.rig.rest();
      try {
        await attempt();
        return this.rig.clock.now() - began;
      } catch (error) {
        if (this.rig.clock.now() - began >= patienceMs) throw error;
      }
      await this.wait(1000);
    }
  }

  condition(kind, name, type, status = 'True', reason = 'Ready') {
    return this.until(async () => {
      const found = await this.conditionOf(kind, name, type);
      expect(found, `${type} of ${name} (${found.message})`).to.include({ status, reason });
    });
  }
}

/** The cloud has gone with the test, so the objects only have to leave the lane. */
async function discard({ kube, namespace }, secrets) {
  for (const resource of [...KINDS, 'Secret'].map((kind) => resourceOf(kind))) {
    for (const { metadata } of await kube.list(resource, { namespace, metadataOnly: true }, never)) {
      if (resource.kind === 'Secret' && !secrets.has(metadata.name)) continue;
      await kube.patch(resource, metadata, { metadata: { finalizers: null } }, never);
      await kube.remove(resource, metadata, never);
    }
  }
}

/** `fleetTest(title, options, async (fleet) => {})`, where the options are those of the rig. */
export function fleetTest(title, options, script) {
  it(title, async () => {
    const { failure } = await inLane(async (lane) => {
      const rig = new Rig(lane);
      let fleet;
      try {
        await rig.open({ syncPeriodMs: 600_000, ...options });
        await script((fleet = new Fleet(rig)));
      } catch (error) {
        return { failure: error };
      } finally {
        await rig.close();
      }
      await discard(lane, fleet.credentials);
      return {};
    });
    if (failure) throw failure;
  });
}
