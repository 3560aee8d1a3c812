apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  clusterNetwork:
    pods:
      cidrBlocks: [192.168.0.0/16]
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: OpenStackCluster
    name: ${CLUSTER_NAME}
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: ${CLUSTER_NAME}-control-plane
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  identityRef:
    name: ${CLUSTER_NAME}-cloud-config
    cloudName: ${OPENSTACK_CLOUD}
  externalNetwork:
    id: ${OPENSTACK_EXTERNAL_NETWORK_ID}
  managedSubnets:
    - cidr: 10.6.0.0/24
      dnsNameservers:
        - ${OPENSTACK_DNS_NAMESERVERS}
  apiServer:
    managedLoadBalancer:
      enabled: true
      monitor: { readyz: true, delay: 5, timeout: 3, maxRetries: 2 }
      removeDeletingMembers: true
      idleTimeoutSeconds: 3600
  managedSecurityGroups:
    # So that any CNI works.
    allowAllInClusterTraffic: true
  # Workers get no group: by default Nova allows one only 10 members.
  managedServerGroups:
    controlPlane:
      policy: soft-anti-affinity
  labelPropagation:
    fromMachines: true
  workloadCleanup:
    loadBalancers: Delete
    floatingIPs: Delete
    volumes: Retain
