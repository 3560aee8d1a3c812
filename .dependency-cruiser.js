// Imports point down. In each list, a part may import only itself and the parts after it.
const LAYERS = ['test/', 'hack/', 'cli/', 'controllers/', 'cloud/', 'api/', 'openstack/', 'runtime/'];

const CONTROLLERS = [
  'manager.ts',
  'kinds.ts',
  'takeover/',
  'credentials/',
  'template/',
  'node/',
  'control-plane/',
  'pool/',
  'machine/',
  'cluster/',
  'resources/',
  'framework/',
  'kubernetes/',
];

// The last entry is every other file at the top of cloud/.
const CLOUD = [
  'workload/',
  'tags/',
  '(projects?|shared-project|shared-cloud).ts',
  'kinds/',
  'ownership/',
  'lookup/',
  'cache/',
  '(?!(projects?|shared-project|shared-cloud).ts)[^/]+$',
];

function pointDown(folder, parts) {
  return parts.slice(1).map((part, index) => ({
    name: 'imports-point-down',
    severity: 'error',
    from: { path: `^${folder}${part}` },
    to: { path: parts.slice(0, index + 1).map((above) => `^${folder}${above}`) },
  }));
}

export default {
  forbidden: [
    ...pointDown('', LAYERS),
    ...pointDown('controllers/', CONTROLLERS),
    ...pointDown('cloud/', CLOUD),
    { name: 'no-import-circles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'every-folder-is-in-the-lists-above',
      severity: 'error',
      from: {
        path: '^(controllers|cloud)/',
        pathNot: [...CONTROLLERS.map((part) => `^controllers/${part}`), ...CLOUD.map((part) => `^cloud/${part}`)],
      },
      to: {},
    },
    {
      name: 'openstack-knows-nothing-of-kubernetes',
      severity: 'error',
      from: { path: '^openstack/' },
      to: {
        path: '^runtime/',
        pathNot:
          '^runtime/(abort|agent|authority|backoff|body|clock|errors|json|log|metrics|node-http|priority|quota|reply|tenant|yaml-input).ts$',
      },
    },
  ],
  options: { tsPreCompilationDeps: true, exclude: 'node_modules' },
};
