# The API is a floating IP on one control plane machine.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
patches:
  - target:
      kind: OpenStackCluster
    patch: |
      - op: remove
        path: /spec/apiServer
