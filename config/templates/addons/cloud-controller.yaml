apiVersion: v1
kind: ServiceAccount
metadata:
  name: openstack-cloud-controller
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openstack-cloud-controller
rules:
  - { apiGroups: [''], resources: [nodes], verbs: [get, list, watch, update, patch, delete] }
  - { apiGroups: [''], resources: [services], verbs: [get, list, watch, update, patch] }
  - { apiGroups: [''], resources: [nodes/status, services/status], verbs: [update, patch] }
  - { apiGroups: [''], resources: [events], verbs: [create, update, patch] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cloud-controller-manager]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openstack-cloud-controller
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: openstack-cloud-controller }
subjects:
  - { kind: ServiceAccount, name: openstack-cloud-controller, namespace: kube-system }
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: openstack-cloud-controller
  namespace: kube-system
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: openstack-cloud-controller }
  template:
    metadata:
      labels: { app.kubernetes.io/name: openstack-cloud-controller }
    spec:
      serviceAccountName: openstack-cloud-controller
      priorityClassName: system-cluster-critical
      nodeSelector: { node-role.kubernetes.io/control-plane: '' }
      # It runs before the node is ready, and before there is a Pod network or a cluster DNS.
      tolerations: [{ operator: Exists }]
      hostNetwork: true
      dnsPolicy: Default
      containers:
        - name: controller
          image: registry.k8s.io/provider-os/openstack-cloud-controller-manager:${OPENSTACK_CLOUD_CONTROLLER_VERSION:=v1.34.1}
          command:
            - /bin/openstack-cloud-controller-manager
            - --cloud-provider=openstack
            - --cloud-config=/etc/config/cloud.conf
            - --cluster-name=$(UNIQUE_NAME)
            # With a port for metrics it would exit, again and again, until kube-proxy has started.
            - --secure-port=0
          env:
            - name: UNIQUE_NAME
              valueFrom:
                secretKeyRef: { name: cloud-config, key: cluster-name }
          resources:
            requests: { cpu: 50m, memory: 64Mi }
          securityContext:
            runAsUser: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: cloud-config, mountPath: /etc/config, readOnly: true }
      volumes:
        - name: cloud-config
          secret: { secretName: cloud-config }
