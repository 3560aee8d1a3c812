import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import { startCloud } from '#hack/sim/cloud.js';
import { capoTs, folderWith } from '../../support/command.js';

describe('capo-ts secret', () => {
  let cloud, cwd, variables;
  before(async () => {
    cloud = await startCloud({ tls: true });
    variables = {
      OS_AUTH_URL: cloud.authUrl,
      OS_USERNAME: 'demo',
      OS_PASSWORD: cloud.project().user.password,
      OS_PROJECT_NAME: 'demo',
      OS_USER_DOMAIN_NAME: 'Default',
    };
    const openrc = Object.entries({ ...variables, OS_CACERT: 'ca.pem' }).map(
      ([name, value]) => `export ${name}="${value}"\n`,
    );
    cwd = folderWith({ 'clouds.yaml': cloud.cloudsYaml(), 'ca.pem': cloud.caCert, 'openrc.sh': openrc.join('') });
  });
  after(() => cloud.stop());

  const secret = (args, env) =>
    capoTs(['secret', ...args], { cwd, env: { OS_CLIENT_CONFIG_FILE: join(cwd, 'clouds.yaml'), ...env } });
  const cloudsIn = (stdout) => parse(atob(parse(stdout).data['clouds.yaml'])).clouds;

  it('prints the one entry and its CA, after logging in', async () => {
    const { code, stdout, stderr } = await secret(['demo-appcred', '--cacert', 'ca.pem', '-n', 'web']);
    expect(code, stderr).to.equal(0);
    expect(stderr).to.include('Logged in to project demo, region RegionOne.');
    expect(parse(stdout).metadata).to.include({ name: 'demo-appcred-cloud-config', namespace: 'web' });
    expect(cloudsIn(stdout)).to.have.all.keys('demo-appcred');
    expect(atob(parse(stdout).data.cacert)).to.equal(cloud.caCert);
  });

  it('gives the same Secret for an openrc file and for its variables', async () => {
    const file = await secret(['mine', '--openrc', 'openrc.sh', '-o', 'json']);
    const environment = await secret(['mine', '--from-env'], { ...variables, OS_CACERT: 'ca.pem' });
    expect(cloudsIn(file.stdout).mine.auth).to.include({ username: 'demo', auth_url: cloud.authUrl });
    expect(JSON.parse(file.stdout)).to.deep.equal(parse(environment.stdout));
  });

  it('prints nothing and exits with 1 when the cloud refuses the password', async () => {
    const { code, stdout, stderr } = await secret(['mine', '--from-env'], {
      ...variables,
      OS_CACERT: 'ca.pem',
      OS_PASSWORD: 'marker-wrong',
    });
    expect({ code, stdout }).to.deep.equal({ code: 1, stdout: '' });
    expect(stderr).to.include('Keystone answered 401').and.not.include('marker');
  });

  it('exits with 2 when it cannot run, and says why', async () => {
    for (const [args, message] of [
      [['demo'], 'certificate'],
      [['dmeo'], 'has no cloud named "dmeo"; it has "admin"'],
      [['demo', '--output', 'xml'], 'json, yaml'],
    ]) {
      const { code, stderr } = await secret(args);
      expect(stderr).to.include(message);
      expect(code).to.equal(2);
    }
  });
});
