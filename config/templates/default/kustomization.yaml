apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../credentials
  - cluster.yaml
  - control-plane.yaml
  - workers.yaml
  - health-checks.yaml
