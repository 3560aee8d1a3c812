import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { causeInConsole } from '#controllers/machine/node-join/boot-log.js';

const TOKEN = 'k3x9qa.0123456789abcdef';

const devices = (address, scope) => [
  'ci-info: +++++++++++++++++++++++++++Net device info++++++++++++++++++++++++++++',
  'ci-info: | Device |  Up  |  Address  |    Mask   | Scope |     Hw-Address    |',
  `ci-info: |  ens3  | True | ${address} |     .     | ${scope} | fa:16:3e:11:22:33 |`,
  'ci-info: |   lo   | True | 127.0.0.1 | 255.0.0.0 |  host |         .         |',
];
const ONLINE = devices('10.6.0.9', 'global');
const OFFLINE = devices('fe80::f816:3eff:fe11:2233/64', 'link');
const finalMessage = (source) =>
  `Cloud-init v. 26.2 finished at Tue, 01 Sep 2026 10:00:00 +0000. Datasource ${source}.  Up 31.20 seconds`;
const NO_SERVICE = '2026-09-01 10:00:00,000 - log_util.py[WARNING]: No active metadata service found';
const SCRIPT_FAILED = 'cc_scripts_user.py[WARNING]: Failed to run module scripts_user (scripts in /var/lib/cloud)';
const STARTED = '[preflight] Running pre-flight checks';
const READING = '[preflight] Reading configuration from the "kubeadm-config" ConfigMap in namespace "kube-system"...';
const JOINED = 'This node has joined the cluster:';
const discovery = (why) =>
  `error: error execution phase preflight: couldn't validate the identity of the API Server: ${why}`;
const ignitionError = (why) =>
  `ignition[612]: GET error: Get "http://169.254.169.254/openstack/latest/user_data": dial tcp 169.254.169.254:80: ${why}`;
const unitFailed = (unit, title) => `[[0;1;31mFAILED[0m] Failed to start [0;1;39m${unit}.service[0m - ${title}.`;

// What the console shows, its lines, and the reason and a part of the message.
const CONSOLES = [
  ['nothing', [], 'CauseUnknown', 'empty'],
  ['a guest that is still booting', ONLINE, 'CauseUnknown', 'no known fault'],
  ['no address, and so no metadata', [...OFFLINE, NO_SERVICE, finalMessage('DataSourceNone')], 'NoDHCPLease'],
  ['no address, but a config drive', [...OFFLINE, STARTED, finalMessage('DataSourceConfigDrive')], 'NoDHCPLease'],
  ['dhclient giving up', ['dhclient[402]: No DHCPOFFERS received.'], 'NoDHCPLease'],
  ['dhclient trying again', ['No DHCPOFFERS received.', 'bound to 10.6.0.9 -- renewal in 40 seconds.'], 'CauseUnknown'],
  ['networkd giving up', [unitFailed('systemd-networkd-wait-online', 'Wait for Network')], 'NoDHCPLease'],
  ['networkd waiting for a second device', [unitFailed('systemd-networkd-wait-online', ''), ...ONLINE], 'CauseUnknown'],
  ['an address that came late', [...OFFLINE, finalMessage('DataSourceOpenStack [net,ver=2]')], 'CauseUnknown'],
  ['an address but no metadata', [...ONLINE, NO_SERVICE, finalMessage('DataSourceNone')], 'NoMetadata', 'configDrive'],
  ['metadata at the second attempt', [NO_SERVICE, ...ONLINE, finalMessage('DataSourceOpenStack')], 'CauseUnknown'],
  ['Ignition without a network', [ignitionError('connect: network is unreachable')], 'NoDHCPLease'],
  [
    'Ignition with a network but no metadata',
    [ignitionError('connect: network is unreachable'), ignitionError('i/o timeout')],
    'NoMetadata',
  ],
  [
    "Ignition's usual first attempt",
    [ignitionError('connect: network is unreachable'), 'GET result: OK'],
    'CauseUnknown',
  ],
  ['Afterburn failing', ['GET result: OK', unitFailed('coreos-m…', 'Flatcar Metadata Agent')], 'NoMetadata'],
  ["kubeadm's unit failing", [unitFailed('kubeadm', 'kubeadm')], 'BootstrapFailed'],
  ['a failed command', [...ONLINE, 'runcmd: 3: kubeadm: not found', SCRIPT_FAILED], 'BootstrapFailed', 'a command'],
  [
    'failed checks',
    [STARTED, '\t[WARNING Swap]: on', '\t[ERROR NumCPU]: 1', '\t[ERROR Mem]: 900', '\t[ERROR Port-6443]: in use'],
    'PreflightFailed',
    '(NumCPU, Mem, Port-6443); use a larger flavor, and use an image',
  ],
  ['a check that we do not know', [STARTED, '\t[ERROR Novel]: x'], 'PreflightFailed', 'checks failed; correct'],
  ['a failed check, and then a run that works', [STARTED, '[ERROR CRI]: x', STARTED, READING], 'CauseUnknown'],
  ['kubeadm waiting for the API', [...ONLINE, STARTED], 'APIServerUnreachable', 'still'],
  ['kubeadm pulling images', ['[init] Using Kubernetes version: v1.34.3', STARTED], 'CauseUnknown'],
  [
    'kubeadm giving up on the API',
    [STARTED, discovery('failed to request the cluster-info ConfigMap: context deadline exceeded'), SCRIPT_FAILED],
    'APIServerUnreachable',
    'could not reach',
  ],
  [
    'an expired token',
    [STARTED, discovery('could not find a JWS signature in the cluster-info ConfigMap for token ID "k3x9qa"')],
    'BootstrapFailed',
    'join token',
  ],
  [
    'a kubelet that does not start',
    [STARTED, READING, 'error execution phase kubelet-start: dial tcp 127.0.0.1:10248: connect: connection refused'],
    'BootstrapFailed',
    'phase kubelet-start',
  ],
  ['a join that worked', [NO_SERVICE, ...OFFLINE, STARTED, READING, JOINED], 'CloudControllerMissing'],
];

describe('the cause in a console', () => {
  for (const [what, lines, reason, part = ''] of CONSOLES) {
    it(`is ${reason} for ${what}`, () => {
      const cause = causeInConsole(lines.map((line) => `[   12.345678] ${line}`).join('\n'));
      expect(cause.reason).to.equal(reason);
      expect(cause.message).to.include(part);
    });
  }

  it('never quotes the console', () => {
    const withToken = [`[ERROR ${TOKEN}]: x`, 'error execution phase hushhush: x', `kubeadm join --token ${TOKEN}`];
    const line = fc.constantFrom(...withToken, ...CONSOLES.flatMap(([, lines]) => lines));
    fc.assert(
      fc.property(fc.array(line, { maxLength: 4 }), (lines) => {
        const { message } = causeInConsole(lines.map((each) => `${each} ${TOKEN}`).join('\n'));
        expect(message).not.to.match(/k3x9qa|0123456789|hushhush|Novel/);
      }),
      { numRuns: 1000 },
    );
  });
});

// Trimmed consoles of Debian 12 guests with cloud-init 22.4 and kubeadm 1.34, without the characters that Nova removes.
describe("the cause in a real guest's console", () => {
  const read = (name) => readFileSync(new URL(`fixtures/${name}.txt`, import.meta.url), 'utf8');

  for (const [name, reason, part = ''] of [
    ['dhcp', 'NoDHCPLease'],
    ['metadata', 'NoMetadata'],
    ['preflight', 'PreflightFailed', '(FileContent--proc-sys-net-ipv4-ip_forward); turn IP forwarding on'],
    ['api', 'APIServerUnreachable'],
    ['worker-joined', 'CloudControllerMissing'],
    ['control-plane-initialized', 'CloudControllerMissing'],
  ]) {
    it(`is ${reason} for ${name}.txt`, () => {
      const cause = causeInConsole(read(name));
      expect(cause.reason).to.equal(reason);
      expect(cause.message).to.include(part).and.not.include(TOKEN);
    });
  }

  it('is no fault of the guest at any line of a boot that works', () => {
    const reasonsDuring = (name) => {
      const lines = read(name).split('\n');
      return [...new Set(lines.map((_, index) => causeInConsole(lines.slice(0, index).join('\n')).reason))];
    };
    expect(reasonsDuring('control-plane-initialized')).to.eql(['CauseUnknown', 'CloudControllerMissing']);
    // A worker does wait for the API, if only for a moment.
    expect(reasonsDuring('worker-joined')).to.eql(['CauseUnknown', 'APIServerUnreachable', 'CloudControllerMissing']);
  });
});
