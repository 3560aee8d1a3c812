# Only plain lists of resources, here and in the folders named: `capo-ts manifests` reads them without kustomize.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - ../crd
  - ../rbac
  - ../manager
  - ../certmanager
  - ../webhook
