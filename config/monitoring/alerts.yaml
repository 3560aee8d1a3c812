apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: capo-ts
spec:
  groups:
    - name: capo-ts
      rules:
        - alert: CapoTsDown
          expr: absent(up{job="capo-ts-metrics"} == 1)
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: 'No capo-ts replica answers'
            description: 'Machines are not created or deleted, and while the webhooks are down, edits and reads of v1beta1 objects fail. Look at the pods in capo-ts-system.'
        - alert: CapoTsNoLeader
          expr: max by (name) (leader_election_master_status{job="capo-ts-metrics"}) == 0
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: 'No replica holds the Lease {{ $labels.name }}'
            description: 'No controller runs. Look for "cannot take or renew the lease" in the log.'
        - alert: CapoTsReconcileErrors
          expr: |
            sum by (controller) (rate(controller_runtime_reconcile_errors_total{job="capo-ts-metrics"}[10m]))
              / sum by (controller) (rate(controller_runtime_reconcile_total{job="capo-ts-metrics"}[10m])) > 0.5
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: 'Most {{ $labels.controller }} reconciles fail'
            description: 'The Ready condition of each object says why.'
        - alert: CapoTsOpenStackErrors
          expr: |
            sum by (service) (rate(capo_openstack_requests_total{job="capo-ts-metrics", status=~"5..|none"}[10m]))
              / sum by (service) (rate(capo_openstack_requests_total{job="capo-ts-metrics"}[10m])) > 0.1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: 'Over a tenth of the requests to the {{ $labels.service }} service fail'
            description: 'The log has the id of each failed request, for the cloud''s support.'
        - alert: CapoTsLoginsRejected
          expr: sum(increase(capo_openstack_logins_total{job="capo-ts-metrics", result="rejected"}[15m])) > 0
          for: 20m
          labels:
            severity: warning
          annotations:
            summary: 'Keystone keeps rejecting a credential'
            description: 'The conditions of the objects that use it name the Secret. Correct it before Keystone locks the account.'
        - alert: CapoTsCloudUnreachable
          expr: sum by (cluster_namespace, cluster_name) (capo_objects_cloud_unreachable{job="capo-ts-metrics"}) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: 'The manager cannot see the cloud resources of cluster {{ $labels.cluster_namespace }}/{{ $labels.cluster_name }}'
            description: 'Ready keeps its last value, so a machine that fails now is not reported. The CloudReachable condition says why, and since when. Run: capo-ts describe -n {{ $labels.cluster_namespace }} {{ $labels.cluster_name }}'
        - alert: CapoTsInventoryStale
          expr: max by (project, region) (capo_inventory_age_seconds{job="capo-ts-metrics"}) > 300
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: 'Nova has not listed the servers of project {{ $labels.project }} for five minutes'
            description: 'Conditions, addresses and hostIds in region {{ $labels.region }} may be out of date.'
        - alert: CapoTsMachinesNotReady
          expr: sum by (cluster_namespace, cluster_name) (capo_machines{job="capo-ts-metrics", state!="ready"}) > 0
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: 'Cluster {{ $labels.cluster_namespace }}/{{ $labels.cluster_name }} has had machines that are not ready for half an hour'
            description: 'Run: capo-ts describe -n {{ $labels.cluster_namespace }} {{ $labels.cluster_name }}'
        - alert: CapoTsTagsUnsynced
          expr: sum by (cluster_namespace, cluster_name) (capo_machines_tags_unsynced{job="capo-ts-metrics"}) > 0
          for: 30m
          labels:
            severity: info
          annotations:
            summary: 'Servers of cluster {{ $labels.cluster_namespace }}/{{ $labels.cluster_name }} lack some of its labels'
            description: 'The TagsSynced condition of each OpenStackMachine says which, and why.'
        - alert: CapoTsControlPlaneNotSpread
          expr: min by (cluster_namespace, cluster_name) (capo_control_plane_spread{job="capo-ts-metrics"}) == 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: 'The loss of one hypervisor would cost cluster {{ $labels.cluster_namespace }}/{{ $labels.cluster_name }} its etcd quorum'
            description: 'Run "capo-ts hosts -n {{ $labels.cluster_namespace }}", which names the machines that are down or share a host, and says what to do.'
        - alert: CapoTsHostNotReady
          expr: max by (cluster_namespace, cluster_name, host_id, machines) (capo_host_not_ready{job="capo-ts-metrics"}) == 1
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: 'Hypervisor {{ $labels.host_id }} has probably failed'
            description: 'All its Nodes in cluster {{ $labels.cluster_namespace }}/{{ $labels.cluster_name }} have gone NotReady together: {{ $labels.machines }}. Give the hostId to the cloud''s operator.'
