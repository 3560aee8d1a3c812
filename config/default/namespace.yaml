apiVersion: v1
kind: Namespace
metadata:
  name: capo-ts-system
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
