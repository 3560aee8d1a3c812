apiVersion: v1
kind: Service
metadata:
  name: capo-ts-webhook-service
  namespace: capo-ts-system
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
spec:
  selector:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
    control-plane: capo-ts-controller-manager
  ports:
    - name: webhook-server
      port: 443
      targetPort: webhook-server
