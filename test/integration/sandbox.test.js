import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { secretData } from '#hack/lab/openstack-api.js';
import { ROOT, TOOL_CACHE } from '#hack/lab/paths.js';
import { Daemon, scratchDirectory } from '#hack/lab/processes.js';
import { scenario } from '../support/scenario.js';

const START_MS = 400_000;

describe("the sandbox on the user's own cloud", () => {
  scenario(
    'deletes what a killed run left, and after Ctrl-C what it made itself',
    { cloud: {}, long: true },
    async (t) => {
      const home = scratchDirectory('sandbox');
      mkdirSync(join(home, 'capo-ts'));
      symlinkSync(TOOL_CACHE, join(home, 'capo-ts/tools'));
      writeFileSync(join(home, 'clouds.yaml'), secretData(t.api.account)['clouds.yaml']);
      const sandbox = new Daemon({
        command: process.execPath,
        args: [join(ROOT, 'dist/hack/sandbox/main.js'), '--cloud=openstack', '--flavor=m1.medium'],
        env: { XDG_CACHE_HOME: home, OS_CLIENT_CONFIG_FILE: join(home, 'clouds.yaml') },
        logFile: join(home, 'sandbox.log'),
      });
      t.defer(() => sandbox.stop());
      // Servers that stay in BUILD hold the sandbox at its first step.
      t.cloud.settings.buildMs = 3_600_000;
      const startUntilCreates = async (count) => {
        await sandbox.start();
        await t.eventually(
          () => expect(!sandbox.running || t.serverCreates().length >= count, sandbox.log()).to.equal(true),
          START_MS,
        );
        expect(sandbox.running, sandbox.log()).to.equal(true);
      };

      await startUntilCreates(3);
      await sandbox.stop('SIGKILL');
      const left = await t.owned('servers');
      expect(left.map(({ flavor }) => flavor.original_name)).to.eql(Array(3).fill('m1.medium'));

      await startUntilCreates(6);
      for (const { id } of left) expect(await t.owned('servers', { id })).to.eql([]);

      expect(await sandbox.stop('SIGINT'), sandbox.log()).to.equal(1);
      expect(await t.snapshot(), sandbox.log()).to.eql([]);
      expect(readdirSync(join(home, 'capo-ts/sandbox'))).to.eql([]);
    },
  );
});
