# Written by `npm run generate`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: capo-ts-validating-webhook-configuration
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
  annotations:
    cert-manager.io/inject-ca-from: capo-ts-system/capo-ts-serving-cert
webhooks:
  - admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Fail
    name: validation.capo-ts.infrastructure.cluster.x-k8s.io
    clientConfig:
      service:
        name: capo-ts-webhook-service
        namespace: capo-ts-system
        path: /capo-ts/validate
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta2
          - v1beta1
        resources:
          - openstackclusters
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta2
          - v1beta1
        resources:
          - openstackmachines
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta2
          - v1beta1
        resources:
          - openstackclustertemplates
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta2
          - v1beta1
        resources:
          - openstackmachinetemplates
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1alpha1
        resources:
          - openstackfloatingippools
        operations:
          - CREATE
          - UPDATE
    matchConditions:
      - name: spec-is-new
        expression: oldObject == null || object.?spec != oldObject.?spec
