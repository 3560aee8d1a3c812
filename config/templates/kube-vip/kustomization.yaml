# The API is a floating IP on a reserved address, which kube-vip keeps on a live control plane machine.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
patches:
  - path: control-plane.yaml
  - target:
      kind: OpenStackCluster
    patch: |
      - op: replace
        path: /spec/apiServer
        value:
          fixedIP: 10.6.0.5
          managedVIP:
            enabled: true
      # Keeps the DHCP and router ports off that address.
      - op: add
        path: /spec/managedSubnets/0/allocationPools
        value:
          - start: 10.6.0.10
            end: 10.6.0.254
