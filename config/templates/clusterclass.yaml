apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: openstack-ts
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackClusterTemplate
      name: openstack-ts
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: openstack-ts
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: OpenStackMachineTemplate
        name: openstack-ts
    # Ready=False is left alone, since that is what every Node says until it has a CNI.
    healthCheck:
      checks:
        nodeStartupTimeoutSeconds: 900
        unhealthyNodeConditions:
          - { type: Ready, status: Unknown, timeoutSeconds: 300 }
      remediation:
        triggerIf: { unhealthyLessThanOrEqualTo: 1 }
  workers:
    machineDeployments:
      - class: worker
        healthCheck:
          checks:
            nodeStartupTimeoutSeconds: 900
            unhealthyNodeConditions:
              - { type: Ready, status: Unknown, timeoutSeconds: 300 }
          remediation:
            triggerIf: { unhealthyLessThanOrEqualTo: 3 }
        bootstrap:
          templateRef:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: KubeadmConfigTemplate
            name: openstack-ts
        infrastructure:
          templateRef:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            name: openstack-ts
  variables:
    - name: identityRef
      required: true
      schema:
        openAPIV3Schema:
          description: The credentials, as in an OpenStackCluster.
          type: object
          required: [name, cloudName]
          properties:
            type: { type: string, enum: [Secret, ClusterIdentity], default: Secret }
            name: { type: string }
            cloudName: { type: string }
            region: { type: string }
    - name: externalNetworkID
      required: false
      schema:
        openAPIV3Schema:
          description: The external network. Needed if the cloud has several.
          type: string
    - name: dnsNameservers
      required: false
      schema:
        openAPIV3Schema:
          description: DNS servers for the machines.
          type: array
          items: { type: string }
          default: []
    - name: imageName
      required: true
      schema:
        openAPIV3Schema:
          description: The Glance image, which holds this version of Kubernetes.
          type: string
    - name: addImageVersion
      required: false
      schema:
        openAPIV3Schema:
          description: Adds each machine's Kubernetes version to imageName, as in ubuntu-24.04-v1.34.3.
          type: boolean
    - name: controlPlaneFlavor
      required: true
      schema:
        openAPIV3Schema:
          description: The flavor of control plane machines.
          type: string
    - name: workerFlavor
      required: true
      schema:
        openAPIV3Schema:
          description: The flavor of workers. Each MachineDeployment may override it.
          type: string
    - name: controlPlaneFallbackFlavors
      required: false
      schema:
        openAPIV3Schema:
          description: As fallbackFlavors in an OpenStackMachine.
          type: array
          items: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - name: workerFallbackFlavors
      required: false
      schema:
        openAPIV3Schema:
          description: As fallbackFlavors in an OpenStackMachine. Each MachineDeployment may override it.
          type: array
          items: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - name: sshKeyName
      required: false
      schema:
        openAPIV3Schema:
          description: The Nova key pair to install, if any.
          type: string
          default: ''
    - name: workloadCloudConfig
      required: false
      schema:
        openAPIV3Schema:
          description: As in an OpenStackCluster. The add-ons need it, and {} gives the defaults.
          type: object
          x-kubernetes-preserve-unknown-fields: true
    - name: workloadCleanup
      required: false
      schema:
        openAPIV3Schema:
          description: As in an OpenStackCluster.
          type: object
          default: {}
          properties:
            loadBalancers: { type: string, enum: [Retain, Delete], default: Delete }
            floatingIPs: { type: string, enum: [Retain, Delete], default: Delete }
            volumes: { type: string, enum: [Retain, Delete], default: Retain }
    - name: labelPropagation
      required: false
      schema:
        openAPIV3Schema:
          description: As in an OpenStackCluster. It replaces the class's.
          type: object
          x-kubernetes-preserve-unknown-fields: true
    - name: managedSecurityGroups
      required: false
      schema:
        openAPIV3Schema:
          description: As in an OpenStackCluster. It replaces the class's.
          type: object
          x-kubernetes-preserve-unknown-fields: true
    - name: managedLoadBalancer
      required: false
      schema:
        openAPIV3Schema:
          description: As in an OpenStackCluster. It replaces the class's.
          type: object
          x-kubernetes-preserve-unknown-fields: true
    - name: failureDomainSubnets
      required: false
      schema:
        openAPIV3Schema:
          description: As in an OpenStackCluster. The cluster then uses these subnets, and creates no network.
          type: array
          items: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - name: controlPlaneLiveMigration
      required: false
      schema:
        openAPIV3Schema:
          description: As in an OpenStackCluster.
          type: boolean
  patches:
    - name: cluster
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackClusterTemplate
            matchResources: { infrastructureCluster: true }
          jsonPatches:
            - { op: replace, path: /spec/template/spec/identityRef, valueFrom: { variable: identityRef } }
            - { op: add, path: /spec/template/spec/workloadCleanup, valueFrom: { variable: workloadCleanup } }
            - op: replace
              path: /spec/template/spec/managedSubnets
              valueFrom:
                template: '[{ cidr: 10.6.0.0/24, dnsNameservers: {{ toJson .dnsNameservers }} }]'
    - name: externalNetwork
      enabledIf: '{{ if .externalNetworkID }}true{{ end }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackClusterTemplate
            matchResources: { infrastructureCluster: true }
          jsonPatches:
            - op: add
              path: /spec/template/spec/externalNetwork
              valueFrom:
                template: 'id: {{ quote .externalNetworkID }}'
    - name: workloadCloudConfig
      # An empty object counts as false in a Go template, so this asks whether the variable is there.
      enabledIf: '{{ hasKey . "workloadCloudConfig" }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackClusterTemplate
            matchResources: { infrastructureCluster: true }
          jsonPatches:
            - { op: add, path: /spec/template/spec/workloadCloudConfig, valueFrom: { variable: workloadCloudConfig } }
    - name: labelPropagation
      enabledIf: '{{ if .labelPropagation }}true{{ end }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackClusterTemplate
            matchResources: { infrastructureCluster: true }
          jsonPatches:
            - { op: add, path: /spec/template/spec/labelPropagation, valueFrom: { variable: labelPropagation } }
    - name: managedSecurityGroups
      enabledIf: '{{ if .managedSecurityGroups }}true{{ end }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackClusterTemplate
            matchResources: { infrastructureCluster: true }
          jsonPatches:
            - { op: add, path: /spec/template/spec/managedSecurityGroups, valueFrom: { variable: managedSecurityGroups } }
    - name: managedLoadBalancer
      enabledIf: '{{ if .managedLoadBalancer }}true{{ end }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackClusterTemplate
            matchResources: { infrastructureCluster: true }
          jsonPatches:
            - { op: add, path: /spec/template/spec/apiServer/managedLoadBalancer, valueFrom: { variable: managedLoadBalancer } }
    - name: controlPlaneLiveMigration
      enabledIf: '{{ if .controlPlaneLiveMigration }}true{{ end }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackClusterTemplate
            matchResources: { infrastructureCluster: true }
          jsonPatches:
            - { op: add, path: /spec/template/spec/controlPlaneLiveMigration, valueFrom: { variable: controlPlaneLiveMigration } }
    - name: failureDomainSubnets
      enabledIf: '{{ if .failureDomainSubnets }}true{{ end }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackClusterTemplate
            matchResources: { infrastructureCluster: true }
          jsonPatches:
            - { op: remove, path: /spec/template/spec/managedSubnets }
            - { op: add, path: /spec/template/spec/failureDomainSubnets, valueFrom: { variable: failureDomainSubnets } }
    - name: machines
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: { controlPlane: true }
          jsonPatches:
            - { op: replace, path: /spec/template/spec/flavor/filter/name, valueFrom: { variable: controlPlaneFlavor } }
            - { op: replace, path: /spec/template/spec/image/filter/name, valueFrom: { variable: imageName } }
            - { op: add, path: /spec/template/spec/sshKeyName, valueFrom: { variable: sshKeyName } }
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: { machineDeploymentClass: { names: [worker] } }
          jsonPatches:
            - { op: replace, path: /spec/template/spec/flavor/filter/name, valueFrom: { variable: workerFlavor } }
            - { op: replace, path: /spec/template/spec/image/filter/name, valueFrom: { variable: imageName } }
            - { op: add, path: /spec/template/spec/sshKeyName, valueFrom: { variable: sshKeyName } }
    - name: controlPlaneFallbackFlavors
      enabledIf: '{{ if .controlPlaneFallbackFlavors }}true{{ end }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: { controlPlane: true }
          jsonPatches:
            - { op: add, path: /spec/template/spec/fallbackFlavors, valueFrom: { variable: controlPlaneFallbackFlavors } }
    - name: workerFallbackFlavors
      enabledIf: '{{ if .workerFallbackFlavors }}true{{ end }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: { machineDeploymentClass: { names: [worker] } }
          jsonPatches:
            - { op: add, path: /spec/template/spec/fallbackFlavors, valueFrom: { variable: workerFallbackFlavors } }
    # Each template gives a YAML block, in which any name stays text.
    - name: imageVersion
      enabledIf: '{{ if .addImageVersion }}true{{ end }}'
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: { controlPlane: true }
          jsonPatches:
            - op: replace
              path: /spec/template/spec/image/filter/name
              valueFrom:
                template: |-
                  |-
                    {{ .imageName }}-{{ .builtin.controlPlane.version }}
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: { machineDeploymentClass: { names: [worker] } }
          jsonPatches:
            - op: replace
              path: /spec/template/spec/image/filter/name
              valueFrom:
                template: |-
                  |-
                    {{ .imageName }}-{{ .builtin.machineDeployment.version }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackClusterTemplate
metadata:
  name: openstack-ts
spec:
  template:
    spec:
      identityRef:
        name: set-by-patch
        cloudName: set-by-patch
      managedSubnets:
        - cidr: 10.6.0.0/24
      apiServer:
        managedLoadBalancer:
          enabled: true
          monitor: { readyz: true, delay: 5, timeout: 3, maxRetries: 2 }
          removeDeletingMembers: true
          idleTimeoutSeconds: 3600
      managedSecurityGroups:
        allowAllInClusterTraffic: true
      labelPropagation:
        fromMachines: true
      # Workers get no group: by default Nova allows one only 10 members.
      managedServerGroups:
        controlPlane:
          policy: soft-anti-affinity
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata:
  name: openstack-ts
spec:
  template:
    spec:
      flavor:
        filter:
          name: set-by-patch
      image:
        filter:
          name: set-by-patch
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: openstack-ts
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          controllerManager:
            extraArgs:
              - name: cloud-provider
                value: external
        initConfiguration:
          nodeRegistration:
            name: '{{ v1.local_hostname }}'
            kubeletExtraArgs:
              - name: cloud-provider
                value: external
              - name: provider-id
                value: openstack:///{{ v1.instance_id }}
        joinConfiguration:
          nodeRegistration:
            name: '{{ v1.local_hostname }}'
            kubeletExtraArgs:
              - name: cloud-provider
                value: external
              - name: provider-id
                value: openstack:///{{ v1.instance_id }}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: openstack-ts
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: '{{ v1.local_hostname }}'
          kubeletExtraArgs:
            - name: cloud-provider
              value: external
            - name: provider-id
              value: openstack:///{{ v1.instance_id }}
