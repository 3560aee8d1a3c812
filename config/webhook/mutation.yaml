# Written by `npm run generate`.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: capo-ts-mutating-webhook-configuration
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
  annotations:
    cert-manager.io/inject-ca-from: capo-ts-system/capo-ts-serving-cert
webhooks:
  - admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Fail
    name: mutation.capo-ts.infrastructure.cluster.x-k8s.io
    clientConfig:
      service:
        name: capo-ts-webhook-service
        namespace: capo-ts-system
        path: /capo-ts/mutate
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta2
          - v1beta1
        resources:
          - openstackclusters
        operations:
          - UPDATE
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta2
          - v1beta1
        resources:
          - openstackmachines
        operations:
          - UPDATE
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta2
          - v1beta1
        resources:
          - openstackclustertemplates
        operations:
          - UPDATE
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta2
          - v1beta1
        resources:
          - openstackmachinetemplates
        operations:
          - UPDATE
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1alpha1
        resources:
          - openstackclusteridentities
        operations:
          - UPDATE
    matchConditions:
      - name: loses-a-field
        expression: |-
          oldObject.?spec.?apiServer.?managedLoadBalancer.?idleTimeoutSeconds.hasValue() && !object.?spec.?apiServer.?managedLoadBalancer.?idleTimeoutSeconds.hasValue() ||
          oldObject.?spec.?apiServer.?managedLoadBalancer.?monitor.?readyz.hasValue() && !object.?spec.?apiServer.?managedLoadBalancer.?monitor.?readyz.hasValue() ||
          oldObject.?spec.?apiServer.?managedLoadBalancer.?removeDeletingMembers.hasValue() && !object.?spec.?apiServer.?managedLoadBalancer.?removeDeletingMembers.hasValue() ||
          oldObject.?spec.?apiServer.?managedVIP.hasValue() && !object.?spec.?apiServer.?managedVIP.hasValue() ||
          oldObject.?spec.?controlPlaneLiveMigration.hasValue() && !object.?spec.?controlPlaneLiveMigration.hasValue() ||
          oldObject.?spec.?failureDomainSubnets.hasValue() && !object.?spec.?failureDomainSubnets.hasValue() ||
          oldObject.?spec.?labelNodesWithHostID.hasValue() && !object.?spec.?labelNodesWithHostID.hasValue() ||
          oldObject.?spec.?labelPropagation.hasValue() && !object.?spec.?labelPropagation.hasValue() ||
          oldObject.?spec.?managedSecurityGroups.?allowAllOutboundTraffic.hasValue() && !object.?spec.?managedSecurityGroups.?allowAllOutboundTraffic.hasValue() ||
          oldObject.?spec.?managedSecurityGroups.?apiServerAllowedCIDRs.hasValue() && !object.?spec.?managedSecurityGroups.?apiServerAllowedCIDRs.hasValue() ||
          oldObject.?spec.?managedSecurityGroups.?outboundCIDRs.hasValue() && !object.?spec.?managedSecurityGroups.?outboundCIDRs.hasValue() ||
          oldObject.?spec.?managedServerGroups.hasValue() && !object.?spec.?managedServerGroups.hasValue() ||
          oldObject.?spec.?managedSubnets.orValue([]).exists(item, item.?ipv6Mode.hasValue()) && !object.?spec.?managedSubnets.orValue([]).exists(item, item.?ipv6Mode.hasValue()) ||
          oldObject.?spec.?workloadCleanup.hasValue() && !object.?spec.?workloadCleanup.hasValue() ||
          oldObject.?spec.?workloadCloudConfig.hasValue() && !object.?spec.?workloadCloudConfig.hasValue() ||
          oldObject.?spec.?bastion.?spec.?fallbackFlavors.hasValue() && !object.?spec.?bastion.?spec.?fallbackFlavors.hasValue() ||
          oldObject.?spec.?apiServerLoadBalancer.?idleTimeoutSeconds.hasValue() && !object.?spec.?apiServerLoadBalancer.?idleTimeoutSeconds.hasValue() ||
          oldObject.?spec.?apiServerLoadBalancer.?monitor.?readyz.hasValue() && !object.?spec.?apiServerLoadBalancer.?monitor.?readyz.hasValue() ||
          oldObject.?spec.?apiServerLoadBalancer.?removeDeletingMembers.hasValue() && !object.?spec.?apiServerLoadBalancer.?removeDeletingMembers.hasValue() ||
          oldObject.?spec.?apiServerManagedVIP.hasValue() && !object.?spec.?apiServerManagedVIP.hasValue() ||
          oldObject.?spec.?fallbackFlavors.hasValue() && !object.?spec.?fallbackFlavors.hasValue() ||
          oldObject.?spec.?template.?spec.?apiServer.?managedLoadBalancer.?idleTimeoutSeconds.hasValue() && !object.?spec.?template.?spec.?apiServer.?managedLoadBalancer.?idleTimeoutSeconds.hasValue() ||
          oldObject.?spec.?template.?spec.?apiServer.?managedLoadBalancer.?monitor.?readyz.hasValue() && !object.?spec.?template.?spec.?apiServer.?managedLoadBalancer.?monitor.?readyz.hasValue() ||
          oldObject.?spec.?template.?spec.?apiServer.?managedLoadBalancer.?removeDeletingMembers.hasValue() && !object.?spec.?template.?spec.?apiServer.?managedLoadBalancer.?removeDeletingMembers.hasValue() ||
          oldObject.?spec.?template.?spec.?apiServer.?managedVIP.hasValue() && !object.?spec.?template.?spec.?apiServer.?managedVIP.hasValue() ||
          oldObject.?spec.?template.?spec.?controlPlaneLiveMigration.hasValue() && !object.?spec.?template.?spec.?controlPlaneLiveMigration.hasValue() ||
          oldObject.?spec.?template.?spec.?failureDomainSubnets.hasValue() && !object.?spec.?template.?spec.?failureDomainSubnets.hasValue() ||
          oldObject.?spec.?template.?spec.?labelNodesWithHostID.hasValue() && !object.?spec.?template.?spec.?labelNodesWithHostID.hasValue() ||
          oldObject.?spec.?template.?spec.?labelPropagation.hasValue() && !object.?spec.?template.?spec.?labelPropagation.hasValue() ||
          oldObject.?spec.?template.?spec.?managedSecurityGroups.?allowAllOutboundTraffic.hasValue() && !object.?spec.?template.?spec.?managedSecurityGroups.?allowAllOutboundTraffic.hasValue() ||
          oldObject.?spec.?template.?spec.?managedSecurityGroups.?apiServerAllowedCIDRs.hasValue() && !object.?spec.?template.?spec.?managedSecurityGroups.?apiServerAllowedCIDRs.hasValue() ||
          oldObject.?spec.?template.?spec.?managedSecurityGroups.?outboundCIDRs.hasValue() && !object.?spec.?template.?spec.?managedSecurityGroups.?outboundCIDRs.hasValue() ||
          oldObject.?spec.?template.?spec.?managedServerGroups.hasValue() && !object.?spec.?template.?spec.?managedServerGroups.hasValue() ||
          oldObject.?spec.?template.?spec.?managedSubnets.orValue([]).exists(item, item.?ipv6Mode.hasValue()) && !object.?spec.?template.?spec.?managedSubnets.orValue([]).exists(item, item.?ipv6Mode.hasValue()) ||
          oldObject.?spec.?template.?spec.?workloadCleanup.hasValue() && !object.?spec.?template.?spec.?workloadCleanup.hasValue() ||
          oldObject.?spec.?template.?spec.?workloadCloudConfig.hasValue() && !object.?spec.?template.?spec.?workloadCloudConfig.hasValue() ||
          oldObject.?spec.?template.?spec.?bastion.?spec.?fallbackFlavors.hasValue() && !object.?spec.?template.?spec.?bastion.?spec.?fallbackFlavors.hasValue() ||
          oldObject.?spec.?template.?spec.?apiServerLoadBalancer.?idleTimeoutSeconds.hasValue() && !object.?spec.?template.?spec.?apiServerLoadBalancer.?idleTimeoutSeconds.hasValue() ||
          oldObject.?spec.?template.?spec.?apiServerLoadBalancer.?monitor.?readyz.hasValue() && !object.?spec.?template.?spec.?apiServerLoadBalancer.?monitor.?readyz.hasValue() ||
          oldObject.?spec.?template.?spec.?apiServerLoadBalancer.?removeDeletingMembers.hasValue() && !object.?spec.?template.?spec.?apiServerLoadBalancer.?removeDeletingMembers.hasValue() ||
          oldObject.?spec.?template.?spec.?apiServerManagedVIP.hasValue() && !object.?spec.?template.?spec.?apiServerManagedVIP.hasValue() ||
          oldObject.?spec.?template.?metadata.hasValue() && !object.?spec.?template.?metadata.hasValue() ||
          oldObject.?spec.?template.?spec.?fallbackFlavors.hasValue() && !object.?spec.?template.?spec.?fallbackFlavors.hasValue() ||
          oldObject.?spec.?allowedWorkloadCredentials.hasValue() && !object.?spec.?allowedWorkloadCredentials.hasValue() ||
          oldObject.?spec.?controlPlaneEndpoint.?host.orValue('') != '' && object.?spec.?controlPlaneEndpoint != oldObject.?spec.?controlPlaneEndpoint
