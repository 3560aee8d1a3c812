apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  kubeadmConfigSpec:
    format: ignition
    ignition:
      containerLinuxConfig:
        additionalConfig: |
          systemd:
            units:
              - name: coreos-metadata-sshkeys@.service
                enabled: true
              - name: kubeadm.service
                enabled: true
                dropins:
                  - name: 10-metadata.conf
                    contents: |
                      [Unit]
                      Requires=coreos-metadata.service containerd.service
                      After=coreos-metadata.service containerd.service
                      [Service]
                      EnvironmentFile=/run/metadata/flatcar
    preKubeadmCommands:
      - sed -i "s/__NODE_NAME__/$(echo "$COREOS_OPENSTACK_HOSTNAME" | cut -d. -f1)/" /etc/kubeadm.yml
      - sed -i "s/__SERVER_ID__/$COREOS_OPENSTACK_INSTANCE_UUID/" /etc/kubeadm.yml
    initConfiguration:
      nodeRegistration: &registration
        name: __NODE_NAME__
        kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: provider-id
            value: openstack:///__SERVER_ID__
    joinConfiguration:
      nodeRegistration: *registration
