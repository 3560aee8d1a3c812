import type { Kind } from './collection.js';
import { hasExtension } from './extensions.js';
import type { Network, Subnet } from './model.js';

export const networks: Kind<Network> = {
  name: 'network',
  title: 'Network',
  table: (region) => region.networks,
  visible: (_call, network) => network.shared || network['router:external'],
};

export const subnets: Kind<Subnet> = {
  name: 'subnet',
  title: 'Subnet',
  table: (region) => region.subnets,
  visible({ region }, subnet) {
    const { shared = false, 'router:external': external = false } = region.networks.get(subnet.network_id) ?? {};
    return shared || (external && hasExtension(region, 'subnet-external-network'));
  },
};
