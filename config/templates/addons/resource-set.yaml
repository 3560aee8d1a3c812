apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata:
  name: addons
spec:
  clusterSelector:
    matchLabels:
      addons: openstack-ts
  # So that an edit of the ConfigMap, such as a new version, reaches the cluster.
  strategy: Reconcile
  resources:
    - kind: ConfigMap
      name: addons
