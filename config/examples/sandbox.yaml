# What `npm start` applies: a labelled cluster with one control plane machine and two workers.
# The sandbox adds the Secret `credentials`, whose clouds.yaml has the cloud `openstack`.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: sandbox
spec:
  identityRef:
    name: credentials
    cloudName: openstack
  managedSubnets:
    - cidr: 10.6.0.0/24
  managedSecurityGroups: {}
  managedServerGroups:
    workers:
      policy: soft-anti-affinity
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: sandbox
  labels:
    env: dev
    example.com/team: web
spec:
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: OpenStackCluster
    name: sandbox
---
# The servers do not join a real cluster, so there is nothing for them to do.
apiVersion: v1
kind: Secret
metadata:
  name: sandbox-bootstrap
stringData:
  format: cloud-config
  value: |
    #cloud-config
    {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachine
metadata:
  name: sandbox-control-plane
spec:
  image:
    filter:
      name: ubuntu-24.04
  flavor:
    filter:
      name: m1.small
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: sandbox-control-plane
  labels:
    cluster.x-k8s.io/control-plane: ""
spec:
  clusterName: sandbox
  bootstrap:
    dataSecretName: sandbox-bootstrap
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: OpenStackMachine
    name: sandbox-control-plane
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata:
  name: sandbox-md
spec:
  template:
    spec:
      image:
        filter:
          name: ubuntu-24.04
      flavor:
        filter:
          name: m1.small
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: sandbox-md
spec:
  clusterName: sandbox
  replicas: 2
  selector: {}
  template:
    spec:
      clusterName: sandbox
      bootstrap:
        dataSecretName: sandbox-bootstrap
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: sandbox-md
