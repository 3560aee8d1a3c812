# Needs the Prometheus Operator's CRDs, so it is not part of ../default.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: capo-ts-system
resources:
  - scrape.yaml
  - alerts.yaml
configMapGenerator:
  - name: capo-ts-dashboard
    files:
      - capo-ts.json=dashboard.json
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: '1'
