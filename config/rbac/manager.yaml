# Written by `npm run generate`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capo-ts-manager
  namespace: capo-ts-system
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capo-ts-manager
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
rules:
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackclusters
      - openstackmachines
      - openstackfloatingippools
      - openstackmachinetemplates
      - openstackclusteridentities
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackclusters/status
      - openstackmachines/status
      - openstackfloatingippools/status
      - openstackmachinetemplates/status
    verbs:
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackclusters/finalizers
      - openstackmachines/finalizers
      - openstackfloatingippools/finalizers
      - openstackmachinetemplates/finalizers
    verbs:
      - update
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - clusters
    verbs:
      - list
      - watch
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines/status
    verbs:
      - patch
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
      - patch
  - apiGroups:
      - ipam.cluster.x-k8s.io
    resources:
      - ipaddressclaims
      - ipaddresses
    verbs:
      - get
      - list
      - watch
      - create
      - patch
      - delete
  - apiGroups:
      - ipam.cluster.x-k8s.io
    resources:
      - ipaddressclaims/status
    verbs:
      - patch
  - apiGroups:
      - ipam.cluster.x-k8s.io
    resources:
      - ipaddressclaims/finalizers
    verbs:
      - update
  - apiGroups:
      - openstack.k-orc.cloud
    resources:
      - images
    verbs:
      - get
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
      - watch
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterrolebindings
    verbs:
      - list
      - watch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
      - mutatingwebhookconfigurations
    verbs:
      - list
      - watch
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - list
      - watch
    resourceNames:
      - controller-leader-election-capo
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackservers
    verbs:
      - get
      - list
      - watch
      - patch
      - delete
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  - apiGroups:
      - authorization.k8s.io
    resources:
      - subjectaccessreviews
    verbs:
      - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capo-ts-manager
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capo-ts-manager
subjects:
  - kind: ServiceAccount
    name: capo-ts-manager
    namespace: capo-ts-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capo-ts-leader-election
  namespace: capo-ts-system
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - create
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capo-ts-leader-election
  namespace: capo-ts-system
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capo-ts-leader-election
subjects:
  - kind: ServiceAccount
    name: capo-ts-manager
    namespace: capo-ts-system
