# A cluster of the ClusterClass, with the class's add-ons.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../topology
patches:
  - target:
      kind: Cluster
    patch: |
      - op: add
        path: /metadata/labels
        value:
          addons: openstack-ts
      - op: add
        path: /spec/topology/variables/-
        value:
          name: workloadCloudConfig
          value:
            credentials:
              type: ${OPENSTACK_WORKLOAD_CREDENTIALS:=ApplicationCredential}
