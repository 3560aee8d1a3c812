# For `promtool test rules`. The test beside this file writes rules.yaml from the PrometheusRule.
rule_files: [rules.yaml]
tests:
  - name: CapoTsDown fires
    interval: 1m
    input_series:
      - series: up{job="capo-ts-metrics", instance="a"}
        values: 0x40
    alert_rule_test:
      - alertname: CapoTsDown
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 'No capo-ts replica answers'
              description: 'Machines are not created or deleted, and while the webhooks are down, edits and reads of v1beta1 objects fail. Look at the pods in capo-ts-system.'
  - name: CapoTsDown stays quiet
    interval: 1m
    input_series:
      - series: up{job="capo-ts-metrics", instance="a"}
        values: 0x40
      - series: up{job="capo-ts-metrics", instance="b"}
        values: 1x40
    alert_rule_test:
      - alertname: CapoTsDown
        eval_time: 40m
        exp_alerts: []

  - name: CapoTsNoLeader fires
    interval: 1m
    input_series:
      - series: leader_election_master_status{job="capo-ts-metrics", name="capo-ts-leader", instance="a"}
        values: 0x40
    alert_rule_test:
      - alertname: CapoTsNoLeader
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: critical, name: capo-ts-leader }
            exp_annotations:
              summary: 'No replica holds the Lease capo-ts-leader'
              description: 'No controller runs. Look for "cannot take or renew the lease" in the log.'
  - name: CapoTsNoLeader stays quiet
    interval: 1m
    input_series:
      - series: leader_election_master_status{job="capo-ts-metrics", name="capo-ts-leader", instance="a"}
        values: 0x40
      - series: leader_election_master_status{job="capo-ts-metrics", name="capo-ts-leader", instance="b"}
        values: 1x40
    alert_rule_test:
      - alertname: CapoTsNoLeader
        eval_time: 40m
        exp_alerts: []

  - name: CapoTsReconcileErrors fires
    interval: 1m
    input_series:
      - series: controller_runtime_reconcile_errors_total{job="capo-ts-metrics", controller="openstackmachine"}
        values: 0+9x40
      - series: controller_runtime_reconcile_total{job="capo-ts-metrics", controller="openstackmachine"}
        values: 0+10x40
    alert_rule_test:
      - alertname: CapoTsReconcileErrors
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, controller: openstackmachine }
            exp_annotations:
              summary: 'Most openstackmachine reconciles fail'
              description: 'The Ready condition of each object says why.'
  - name: CapoTsReconcileErrors stays quiet
    interval: 1m
    input_series:
      - series: controller_runtime_reconcile_errors_total{job="capo-ts-metrics", controller="openstackmachine"}
        values: 0+1x40
      - series: controller_runtime_reconcile_total{job="capo-ts-metrics", controller="openstackmachine"}
        values: 0+10x40
    alert_rule_test:
      - alertname: CapoTsReconcileErrors
        eval_time: 40m
        exp_alerts: []

  - name: CapoTsOpenStackErrors fires
    interval: 1m
    input_series:
      - series: capo_openstack_requests_total{job="capo-ts-metrics", service="compute", status="none"}
        values: 0+2x40
      - series: capo_openstack_requests_total{job="capo-ts-metrics", service="compute", status="200"}
        values: 0+8x40
    alert_rule_test:
      - alertname: CapoTsOpenStackErrors
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, service: compute }
            exp_annotations:
              summary: 'Over a tenth of the requests to the compute service fail'
              description: "The log has the id of each failed request, for the cloud's support."
  - name: CapoTsOpenStackErrors stays quiet
    interval: 1m
    input_series:
      - series: capo_openstack_requests_total{job="capo-ts-metrics", service="compute", status="404"}
        values: 0+8x40
      - series: capo_openstack_requests_total{job="capo-ts-metrics", service="compute", status="503"}
        values: 0+1x40
      - series: capo_openstack_requests_total{job="capo-ts-metrics", service="compute", status="200"}
        values: 0+8x40
    alert_rule_test:
      - alertname: CapoTsOpenStackErrors
        eval_time: 40m
        exp_alerts: []

  - name: CapoTsLoginsRejected fires
    interval: 1m
    input_series:
      - series: capo_openstack_logins_total{job="capo-ts-metrics", result="rejected"}
        values: 0+0.2x40
    alert_rule_test:
      - alertname: CapoTsLoginsRejected
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'Keystone keeps rejecting a credential'
              description: 'The conditions of the objects that use it name the Secret. Correct it before Keystone locks the account.'
  - name: CapoTsLoginsRejected stays quiet
    interval: 1m
    input_series:
      - series: capo_openstack_logins_total{job="capo-ts-metrics", result="rejected"}
        values: 0x12 1x28
      - series: capo_openstack_logins_total{job="capo-ts-metrics", result="success"}
        values: 0+1x40
    alert_rule_test:
      - alertname: CapoTsLoginsRejected
        eval_time: 40m
        exp_alerts: []

  - name: CapoTsCloudUnreachable fires
    interval: 1m
    input_series:
      - series: capo_objects_cloud_unreachable{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo"}
        values: 4x10
    alert_rule_test:
      - alertname: CapoTsCloudUnreachable
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, cluster_namespace: web, cluster_name: demo }
            exp_annotations:
              summary: 'The manager cannot see the cloud resources of cluster web/demo'
              description: 'Ready keeps its last value, so a machine that fails now is not reported. The CloudReachable condition says why, and since when. Run: capo-ts describe -n web demo'
  - name: CapoTsCloudUnreachable stays quiet
    interval: 1m
    input_series:
      - series: capo_objects_cloud_unreachable{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo"}
        values: 4x3 0x10
    alert_rule_test:
      - alertname: CapoTsCloudUnreachable
        eval_time: 6m
        exp_alerts: []

  - name: CapoTsInventoryStale fires
    interval: 1m
    input_series:
      - series: capo_inventory_age_seconds{job="capo-ts-metrics", project="demo", region="RegionOne"}
        values: 0+60x40
    alert_rule_test:
      - alertname: CapoTsInventoryStale
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, project: demo, region: RegionOne }
            exp_annotations:
              summary: 'Nova has not listed the servers of project demo for five minutes'
              description: 'Conditions, addresses and hostIds in region RegionOne may be out of date.'
  - name: CapoTsInventoryStale stays quiet
    interval: 1m
    input_series:
      - series: capo_inventory_age_seconds{job="capo-ts-metrics", project="demo", region="RegionOne"}
        values: 10x40
    alert_rule_test:
      - alertname: CapoTsInventoryStale
        eval_time: 40m
        exp_alerts: []

  - name: CapoTsMachinesNotReady fires
    interval: 1m
    input_series:
      - series: capo_machines{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo", state="provisioning"}
        values: 1x40
    alert_rule_test:
      - alertname: CapoTsMachinesNotReady
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, cluster_namespace: web, cluster_name: demo }
            exp_annotations:
              summary: 'Cluster web/demo has had machines that are not ready for half an hour'
              description: 'Run: capo-ts describe -n web demo'
  - name: CapoTsMachinesNotReady stays quiet
    interval: 1m
    input_series:
      - series: capo_machines{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo", state="ready"}
        values: 3x40
      - series: capo_machines{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo", state="provisioning"}
        values: 0x20 1x20
    alert_rule_test:
      - alertname: CapoTsMachinesNotReady
        eval_time: 40m
        exp_alerts: []

  - name: CapoTsTagsUnsynced fires
    interval: 1m
    input_series:
      - series: capo_machines_tags_unsynced{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo"}
        values: 2x40
    alert_rule_test:
      - alertname: CapoTsTagsUnsynced
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: info, cluster_namespace: web, cluster_name: demo }
            exp_annotations:
              summary: 'Servers of cluster web/demo lack some of its labels'
              description: 'The TagsSynced condition of each OpenStackMachine says which, and why.'
  - name: CapoTsTagsUnsynced stays quiet
    interval: 1m
    input_series:
      - series: capo_machines_tags_unsynced{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo"}
        values: 2x10 0x30
    alert_rule_test:
      - alertname: CapoTsTagsUnsynced
        eval_time: 40m
        exp_alerts: []

  - name: CapoTsControlPlaneNotSpread fires
    interval: 1m
    input_series:
      - series: capo_control_plane_spread{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo"}
        values: 0x40
    alert_rule_test:
      - alertname: CapoTsControlPlaneNotSpread
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, cluster_namespace: web, cluster_name: demo }
            exp_annotations:
              summary: 'The loss of one hypervisor would cost cluster web/demo its etcd quorum'
              description: 'Run "capo-ts hosts -n web", which names the machines that are down or share a host, and says what to do.'
  - name: CapoTsControlPlaneNotSpread stays quiet
    interval: 1m
    input_series:
      - series: capo_control_plane_spread{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo"}
        values: 1x30 0x10
    alert_rule_test:
      - alertname: CapoTsControlPlaneNotSpread
        eval_time: 40m
        exp_alerts: []

  - name: CapoTsHostNotReady fires
    interval: 1m
    input_series:
      - series: capo_host_not_ready{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo", host_id="f00d", machines="a, b"}
        values: 1x5
    alert_rule_test:
      - alertname: CapoTsHostNotReady
        eval_time: 2m
        exp_alerts:
          - exp_labels:
              { severity: critical, cluster_namespace: web, cluster_name: demo, host_id: f00d, machines: 'a, b' }
            exp_annotations:
              summary: 'Hypervisor f00d has probably failed'
              description: "All its Nodes in cluster web/demo have gone NotReady together: a, b. Give the hostId to the cloud's operator."
  - name: CapoTsHostNotReady stays quiet
    interval: 1m
    input_series:
      - series: capo_host_not_ready{job="capo-ts-metrics", cluster_namespace="web", cluster_name="demo", host_id="f00d", machines="a, b"}
        values: 1 stale
    alert_rule_test:
      - alertname: CapoTsHostNotReady
        eval_time: 2m
        exp_alerts: []
