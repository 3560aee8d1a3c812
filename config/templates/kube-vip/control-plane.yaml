apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  kubeadmConfigSpec:
    # During `kubeadm init`, admin.conf has no rights until the API is reachable, which takes kube-vip.
    preKubeadmCommands:
      - if [ -f /run/kubeadm/kubeadm.yaml ]; then sed -i '/ path:/s,/admin.conf,/super-admin.conf,' /etc/kubernetes/manifests/kube-vip.yaml; fi
    postKubeadmCommands:
      - sed -i 's,/super-admin.conf,/admin.conf,' /etc/kubernetes/manifests/kube-vip.yaml
    files:
      - path: /etc/kubernetes/manifests/kube-vip.yaml
        owner: root:root
        permissions: '0644'
        content: |
          apiVersion: v1
          kind: Pod
          metadata:
            name: kube-vip
            namespace: kube-system
          spec:
            hostNetwork: true
            hostAliases:
              - ip: 127.0.0.1
                hostnames: [kubernetes]
            containers:
              - name: kube-vip
                image: ${KUBE_VIP_IMAGE:=ghcr.io/kube-vip/kube-vip:v0.8.9}
                args: [manager]
                env:
                  - { name: address, value: 10.6.0.5 }
                  - { name: port, value: "6443" }
                  - { name: cp_enable, value: "true" }
                  - { name: vip_arp, value: "true" }
                  - { name: vip_leaderelection, value: "true" }
                securityContext:
                  capabilities:
                    add: [NET_ADMIN, NET_RAW]
                volumeMounts:
                  - name: kubeconfig
                    mountPath: /etc/kubernetes/admin.conf
            volumes:
              - name: kubeconfig
                hostPath:
                  path: /etc/kubernetes/admin.conf
                  type: File
