apiVersion: v1
kind: Secret
metadata:
  name: ${CLUSTER_NAME}-cloud-config
data:
  clouds.yaml: ${OPENSTACK_CLOUD_YAML_B64}
  cacert: ${OPENSTACK_CLOUD_CACERT_B64:=""}
