import { kubectl } from '#hack/lab/control-plane.js';

/** kubectl for one cluster. */
export class Kubectl {
  constructor(access) {
    this.access = access;
  }

  run(args, input) {
    return kubectl(this.access, args, input);
  }

  apply(...objects) {
    return this.run(['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }));
  }

  async get(...args) {
    return JSON.parse(await this.run(['get', ...args, '-o', 'json', '--request-timeout=30s']));
  }

  async list(...args) {
    return (await this.get(...args)).items;
  }

  patch(kind, name, patch, ...args) {
    const type = Array.isArray(patch) ? 'json' : 'merge';
    return this.run(['patch', kind, name, `--type=${type}`, '-p', JSON.stringify(patch), ...args]);
  }

  /** These kinds as tables, and the latest warnings. Never throws. */
  async overview(kinds) {
    const table = (...args) => this.run(['get', '-A', '--request-timeout=20s', ...args]).catch(String);
    const warnings = await table('events', '--field-selector=type=Warning', '--sort-by=.lastTimestamp');
    return [await table(kinds), ...warnings.split('\n').slice(-15)].join('\n');
  }
}

export const conditionOf = (object, type) => object.status?.conditions?.find((each) => each.type === type);
