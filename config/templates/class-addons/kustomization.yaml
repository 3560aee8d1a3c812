# The add-ons that come with the ClusterClass, for each Cluster of the namespace with the label `addons: openstack-ts`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../addons
namePrefix: openstack-ts-
