apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: capo-ts-selfsigned-issuer
  namespace: capo-ts-system
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: capo-ts-serving-cert
  namespace: capo-ts-system
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
spec:
  secretName: capo-ts-webhook-service-cert
  dnsNames:
    - capo-ts-webhook-service.capo-ts-system.svc
    - capo-ts-webhook-service.capo-ts-system.svc.cluster.local
  issuerRef:
    kind: Issuer
    name: capo-ts-selfsigned-issuer
