# The default template, and all that its Nodes need to become Ready.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
  - addons
patches:
  - target:
      kind: Cluster
    patch: |
      - op: add
        path: /metadata/labels
        value:
          addons: ${CLUSTER_NAME}
  - target:
      kind: OpenStackCluster
    patch: |
      - op: add
        path: /spec/workloadCloudConfig
        value:
          credentials:
            type: ${OPENSTACK_WORKLOAD_CREDENTIALS:=ApplicationCredential}
      - op: replace
        path: /spec/managedSecurityGroups
        value:
          allowAllInClusterTraffic: false
          clusterNodesSecurityGroupRules:
            - name: flannel
              description: VXLAN between nodes
              direction: ingress
              protocol: udp
              portRangeMin: 8472
              portRangeMax: 8472
              remoteManagedGroups: [controlplane, worker]
