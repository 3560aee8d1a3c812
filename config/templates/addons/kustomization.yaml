# OpenStack's cloud controller and flannel, for each Cluster with the label that the ClusterResourceSet selects.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - resource-set.yaml
configMapGenerator:
  - name: addons
    files: [cloud-controller.yaml, flannel.yaml]
    options: { disableNameSuffixHash: true }
configurations:
  - name-reference.yaml
