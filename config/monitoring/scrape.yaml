apiVersion: v1
kind: Service
metadata:
  # Also the "job" label that the alerts and the dashboard select.
  name: capo-ts-metrics
  labels:
    control-plane: capo-ts-controller-manager
    app.kubernetes.io/component: metrics
spec:
  selector:
    control-plane: capo-ts-controller-manager
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: capo-ts
spec:
  selector:
    matchLabels:
      control-plane: capo-ts-controller-manager
      app.kubernetes.io/component: metrics
  endpoints:
    - port: metrics
      scheme: https
      authorization:
        credentials:
          name: capo-ts-metrics-reader
          key: token
      tlsConfig:
        serverName: capo-ts-webhook-service.capo-ts-system.svc
        ca:
          secret:
            name: capo-ts-webhook-service-cert
            key: ca.crt
---
# Scrapes carry a token that is good for nothing else, rather than Prometheus's own.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capo-ts-metrics-reader
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: capo-ts-metrics-reader
  annotations:
    kubernetes.io/service-account.name: capo-ts-metrics-reader
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capo-ts-metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capo-ts-metrics-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capo-ts-metrics-reader
subjects:
  - kind: ServiceAccount
    name: capo-ts-metrics-reader
    namespace: capo-ts-system
