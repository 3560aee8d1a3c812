apiVersion: v1
kind: ServiceAccount
metadata:
  name: flannel
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flannel
rules:
  - { apiGroups: [''], resources: [nodes], verbs: [get, list, watch] }
  - { apiGroups: [''], resources: [nodes/status], verbs: [patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: flannel
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flannel }
subjects:
  - { kind: ServiceAccount, name: flannel, namespace: kube-system }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: flannel
  namespace: kube-system
data:
  10-flannel.conflist: |
    {
      "cniVersion": "0.4.0",
      "name": "flannel",
      "plugins": [
        { "type": "flannel", "delegate": { "isDefaultGateway": true, "hairpinMode": true } },
        { "type": "portmap", "capabilities": { "portMappings": true } }
      ]
    }
  # VXLAN hides the Pods' addresses, which Neutron's port security would drop.
  net-conf.json: |
    { "Network": "POD_CIDR", "Backend": { "Type": "vxlan", "Port": 8472 } }
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: flannel
  namespace: kube-system
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: flannel }
  template:
    metadata:
      labels: { app.kubernetes.io/name: flannel }
    spec:
      serviceAccountName: flannel
      priorityClassName: system-node-critical
      nodeSelector: { kubernetes.io/os: linux }
      tolerations: [{ operator: Exists }]
      hostNetwork: true
      initContainers:
        - name: install-plugin
          image: ghcr.io/flannel-io/flannel-cni-plugin:v1.8.0-flannel1
          command: [cp, -f, /flannel, /host/bin]
          volumeMounts:
            - { name: cni-plugins, mountPath: /host/bin }
        # The Pods' range is the Cluster's, as kubeadm has recorded it.
        - name: configure
          image: ghcr.io/flannel-io/flannel:v0.27.4
          command:
            - sh
            - -ec
            - |
              cidr=`sed -n 's/^ *podSubnet: \([0-9./]*\)$/\1/p' /kubeadm/ClusterConfiguration`
              [ -n "$cidr" ] || { echo "The Cluster needs one IPv4 range in spec.clusterNetwork.pods."; exit 1; }
              sed "s,POD_CIDR,$cidr," /templates/net-conf.json >/etc/kube-flannel/net-conf.json
              cp /templates/10-flannel.conflist /host/net.d
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: kubeadm, mountPath: /kubeadm }
            - { name: templates, mountPath: /templates }
            - { name: config, mountPath: /etc/kube-flannel }
            - { name: cni-config, mountPath: /host/net.d }
      containers:
        - name: flannel
          image: ghcr.io/flannel-io/flannel:v0.27.4
          command: [/opt/bin/flanneld, --kube-subnet-mgr, --ip-masq]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: { fieldPath: spec.nodeName }
          resources:
            requests: { cpu: 50m, memory: 64Mi }
          securityContext:
            capabilities: { add: [NET_ADMIN, NET_RAW] }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: config, mountPath: /etc/kube-flannel }
            - { name: lease, mountPath: /run/flannel }
            - { name: iptables-lock, mountPath: /run/xtables.lock }
      volumes:
        - { name: kubeadm, configMap: { name: kubeadm-config } }
        - { name: templates, configMap: { name: flannel } }
        - { name: config, emptyDir: {} }
        - { name: cni-plugins, hostPath: { path: /opt/cni/bin, type: DirectoryOrCreate } }
        - { name: cni-config, hostPath: { path: /etc/cni/net.d, type: DirectoryOrCreate } }
        - { name: lease, hostPath: { path: /run/flannel, type: DirectoryOrCreate } }
        - { name: iptables-lock, hostPath: { path: /run/xtables.lock, type: FileOrCreate } }
