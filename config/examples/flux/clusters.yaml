# Keeps the clusters in one folder of a Git repository applied. See docs/tasks/gitops.md.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: fleet
  namespace: flux-system
spec:
  url: https://git.example.com/platform/fleet.git
  ref:
    branch: main
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: clusters
  namespace: flux-system
spec:
  sourceRef:
    kind: GitRepository
    name: fleet
  path: ./clusters
  interval: 10m
  prune: true
  wait: true
  timeout: 30m
  # Needs Flux 2.5. Without these an object counts as healthy in the moment before it has any status.
  healthCheckExprs:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackCluster
      current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
    - apiVersion: cluster.x-k8s.io/v1beta2
      kind: Cluster
      current: status.conditions.exists(c, c.type == 'Available' && c.status == 'True')
