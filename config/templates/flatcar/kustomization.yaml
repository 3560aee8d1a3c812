# Flatcar boots with Ignition, which has no templating: the node's name and id are filled in just before kubeadm runs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
patches:
  - path: control-plane.yaml
  - target:
      kind: OpenStackMachineTemplate
    patch: |
      - op: replace
        path: /spec/template/spec/image/filter/name
        value: ${OPENSTACK_FLATCAR_IMAGE_NAME}
replacements:
  - source: { kind: KubeadmControlPlane, fieldPath: spec.kubeadmConfigSpec.format }
    targets:
      - select: { kind: KubeadmConfigTemplate }
        fieldPaths: [spec.template.spec.format]
        options: { create: true }
  - source: { kind: KubeadmControlPlane, fieldPath: spec.kubeadmConfigSpec.ignition }
    targets:
      - select: { kind: KubeadmConfigTemplate }
        fieldPaths: [spec.template.spec.ignition]
        options: { create: true }
  - source: { kind: KubeadmControlPlane, fieldPath: spec.kubeadmConfigSpec.preKubeadmCommands }
    targets:
      - select: { kind: KubeadmConfigTemplate }
        fieldPaths: [spec.template.spec.preKubeadmCommands]
        options: { create: true }
  - source: { kind: KubeadmControlPlane, fieldPath: spec.kubeadmConfigSpec.joinConfiguration }
    targets:
      - select: { kind: KubeadmConfigTemplate }
        fieldPaths: [spec.template.spec.joinConfiguration]
        options: { create: true }
