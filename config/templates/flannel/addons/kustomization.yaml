# A copy of the add-ons for this cluster alone, which is edited and deleted with it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../addons
namePrefix: ${CLUSTER_NAME}-
patches:
  - target:
      kind: ClusterResourceSet
    patch: |
      - op: replace
        path: /spec/clusterSelector/matchLabels/addons
        value: ${CLUSTER_NAME}
