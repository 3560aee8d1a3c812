import { CLUSTER } from './project.js';

const credentialOf = async (c) => (await c.status(CLUSTER)).workloadCloudConfig.applicationCredentialID;

export const WORKLOAD_CASES = {
  applicationCredentials: {
    deleted: [
      {
        features: { workload: true },
        harm: (c) => c.deleteCredential(c.ids.credential),
        repaired: async (c) => (await credentialOf(c)) !== c.ids.credential && c.canWorkloadLogIn(),
      },
    ],
    detached: 'it is attached to nothing',
    edited: 'Keystone has no request that changes one',
    disabled: "only its user can be disabled, who is the manager's too",
    'in ERROR': 'it has no state',
  },
};
