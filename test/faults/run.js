import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { eventually } from '#hack/lab/wait.js';
import { isMetadataPort } from '#hack/sim/neutron/metadata-port.js';
import { KINDS } from '#hack/sim/resources.js';
import { Cluster } from './cluster.js';
import { dayTwoHazards } from './day-two.js';
import { inLane } from './lanes.js';
import { Rig, SETTLE_MS } from './rig.js';
import { Strangers } from './strangers.js';
import { shortfalls, title } from './wanted.js';

/** From the end of the last fault. */
const STUCK_AFTER_MS = 3 * 60_000;
/** Past this the clock is slowed, in case the wait is for Kubernetes' garbage collector, which does not follow it. */
const HURRY_FOR_MS = 90_000;

class BrokenPromise extends Error {}

/** One life of one cluster, during which promises 1 to 3 of docs/how-it-works/guarantees.md are checked on the cloud's own state. */
class Run {
  /** Gets each request of the manager, and returns the fault for it, if any. */
  choose = () => undefined;
  /** Gets each write of the manager, and returns why it must not happen, if so. */
  forbid = () => undefined;
  #trespasses = [];

  constructor(rig, features) {
    this.rig = rig;
    this.cluster = new Cluster(rig, features);
    this.strangers = new Strangers(rig.cloud, rig.namespace);
    rig.disturb = (request, context) => {
      const { write } = context;
      if (write?.ids.some((id) => this.strangers.owns(id))) this.#trespasses.push(`${write.name} is somebody else's`);
      const why = write && this.forbid(request, write);
      if (why) this.#trespasses.push(`${write.name} ${why}`);
      return (this.choose(request, write) ?? (() => context.forward()))(request, context);
    };
  }

  /** Our resources, as they are now. */
  ours() {
    const { state } = this.rig.cloud;
    const projectId = this.rig.cloud.project().id;
    const [{ id: defaultGroup }] = state.securityGroups.by('default', projectId);
    return KINDS.flatMap((kind) => state[kind].by('project_id', projectId).map((row) => ({ kind, ...row }))).filter(
      (row) =>
        !this.strangers.owns(row.id) && (row.security_group_id ?? row.id) !== defaultGroup && !isMetadataPort(row),
    );
  }

  /** Our resources of one kind, narrowed to those with the fields of `where`. */
  all(kind, where = {}) {
    const fields = Object.entries({ ...where, kind });
    return this.ours().filter((resource) => fields.every(([key, value]) => resource[key] === value));
  }

  one(kind, where) {
    const found = this.all(kind, where);
    expect(found.length, `number of ${kind} with ${JSON.stringify(where)}`).to.equal(1);
    return found[0];
  }

  /** Somebody restores a backup of each volume that a server uses. Gives the ids of the copies. */
  restoreVolumes(moreMetadata) {
    return this.all('volumes', { status: 'in-use' }).map((volume) => this.strangers.restore(volume, moreMetadata));
  }

  /** What must hold at every moment, faults or none. */
  async #checkSafety() {
    const { rig, cluster } = this;
    const ours = this.ours();
    const booted = ours.filter(
      ({ launched, task, status }) => launched && task !== 'deleting' && status !== 'SOFT_DELETED',
    );
    const faults = booted.flatMap(({ name }, i) =>
      booted.findIndex((s) => s.name === name) < i ? `two servers ${name}` : [],
    );
    const outlives = (owner, resources) => faults.push(...resources.map((each) => `${title(each)} outlives ${owner}`));
    for (const name of cluster.machineNames.filter((each) => !cluster.machines.has(each))) {
      if (await rig.get('OpenStackMachine', name)) continue;
      // When the whole cluster goes, a member goes with its load balancer.
      const itsOwn = new RegExp(`^${name}(-0|-root|-etcd)?$${cluster.pruned ? '' : `|-6443-${name}$`}`);
      outlives(
        `machine ${name}`,
        ours.filter((each) => itsOwn.test(each.name)),
      );
    }
    if (cluster.pruned) {
      const isPools = ({ description }) => description?.includes('OpenStackFloatingIPPool');
      if (!(await rig.get('OpenStackFloatingIPPool', 'pool'))) outlives('the pool', ours.filter(isPools));
      const clusters = [...ours.filter((each) => !isPools(each)), ...(cluster.workload?.credentials() ?? [])];
      if (!(await rig.get('OpenStackCluster', 'demo'))) outlives('the cluster', clusters);
    }
    if (cluster.features.staysLoggedIn && !cluster.pruning && cluster.workload.isLockedOut)
      faults.push('the workload cluster holds a credential that does not work');
    if (cluster.features.dayTwo) faults.push(...(await dayTwoHazards(this)));
    if (faults.length > 0) throw new BrokenPromise(`promise 1: ${faults.join('; ')}`);
    if (this.#trespasses.length > 0) throw new BrokenPromise(`promise 2: ${this.#trespasses.join('; ')}`);
  }

  async #rest() {
    do await this.rig.rest();
    while (await this.cluster.reconcile());
    await this.#checkSafety();
  }

  async wait(ms) {
    const end = this.rig.clock.now() + ms;
    for (await this.#rest(); this.rig.clock.now() < end; await this.#rest()) await this.rig.tick(end);
  }

  /** Lets time pass until `attempt` stops throwing, and gives its result. */
  async until(attempt) {
    const { rig } = this;
    const began = rig.clock.now();
    for (;;) {
      await this.#rest();
      const waited = rig.clock.now() - Math.max(began, rig.faultsEndAt);
      try {
        return await attempt();
      } catch (error) {
        if (waited >= STUCK_AFTER_MS) throw error;
      }
      if (waited > HURRY_FOR_MS) await delay(1000);
      await this.wait(Math.min(Math.max(1000, (rig.clock.now() - began) / 4), STUCK_AFTER_MS - waited));
    }
  }

  #reachWanted() {
    return this.until(async () => {
      const faults = await shortfalls(this);
      if (faults.length > 0) throw new BrokenPromise(`promise 3: ${faults.join('; ')}`);
    });
  }

  /** Waits for a condition to have a status and a reason. Gives its message. */
  condition(kind, name, type, status = 'True', reason = 'Ready') {
    return this.until(async () => {
      const found = (await this.rig.get(kind, name))?.status?.conditions?.find((each) => each.type === type);
      expect(found ?? {}, `${type} of ${kind} ${name} (${found?.message})`).to.include({ status, reason });
      return found.message;
    });
  }

  gone(kind, name) {
    return this.until(async () => expect(Boolean(await this.rig.get(kind, name)), `${name} exists`).to.equal(false));
  }

  /** Waits for all to be as the user wants it, and to be so still when no fault can have any more effect. */
  async converge() {
    const { rig } = this;
    await this.#reachWanted();
    while (rig.clock.now() < rig.faultsEndAt + SETTLE_MS) {
      await this.wait(rig.faultsEndAt + SETTLE_MS - rig.clock.now());
      await this.#reachWanted();
    }
    await this.#checkStrangers();
  }

  async #checkStrangers() {
    if (!this.rig.cloud.state.idle) await this.wait(5000);
    const damage = this.strangers.damage();
    if (damage.length > 0) throw new BrokenPromise(`promise 2: ${damage.join('; ')}`);
  }

  /** After the last `converge`. */
  async checkNothingIsLeft() {
    const check = async () => {
      await this.wait(10_000);
      const left = [...(await this.rig.list('IPAddressClaim')), ...(await this.rig.list('IPAddress'))];
      const held = left.map(({ kind, metadata }) => `${kind} ${metadata.name} is held by ${metadata.finalizers}`);
      if (held.length > 0) throw new BrokenPromise(`promise 3: ${held.join('; ')}`);
    };
    await eventually(check, { timeoutMs: 20_000 });
  }
}

/** Plays `script(run)`, which ends with the cluster gone. Gives `{ failure, trace }` if a promise was broken. */
export function play(features, script, options) {
  return inLane(async (lane) => {
    const rig = new Rig(lane);
    try {
      await rig.open(options);
      const run = new Run(rig, features);
      run.strangers.addCluster();
      await script(run);
      await run.checkNothingIsLeft();
      await run.cluster.workload?.stop();
      return {};
    } catch (error) {
      return { failure: error instanceof BrokenPromise ? error.message : error.stack, trace: [...rig.trace] };
    } finally {
      await rig.close();
    }
  });
}
