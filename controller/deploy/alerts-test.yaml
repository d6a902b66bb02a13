# For `promtool test rules`.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'pvcsync_statefulsets_held{pod="a"}', values: 0 1 0 0 1x10}
      - {series: 'pvcsync_leader{pod="a"}', values: 1x10 0x10}
    alert_rule_test:
      - {eval_time: 7m, alertname: PvcSyncStatefulSetHeld, exp_alerts: []}
      - eval_time: 10m
        alertname: PvcSyncStatefulSetHeld
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A StatefulSet is stuck in mid-recreation, and its pods are not being replaced.
              description: Run `pvc-sync status -A`, and see docs/troubleshooting.md.
      - {eval_time: 10m, alertname: PvcSyncNoLeader, exp_alerts: []}
      - eval_time: 18m
        alertname: PvcSyncNoLeader
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No replica of pvc-sync is working. A recreation that it had begun stays unfinished.
              description: Look at the pods of pvc-sync. `pvc-sync status -A` from a checkout lists what is unfinished.
  - interval: 1m
    input_series:
      - {series: 'pvcsync_webhook_errors_total{pod="a"}', values: 0x5 1x30}
      - {series: 'pvcsync_webhook_errors_total{pod="b"}', values: 3x2 0x33}
    alert_rule_test:
      - {eval_time: 5m, alertname: PvcSyncWebhookErrors, exp_alerts: []}
      - eval_time: 7m
        alertname: PvcSyncWebhookErrors
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The webhook failed on a request, so Kubernetes may have refused an edit of claim templates.
              description: The log of pvc-sync has the stack trace.
      - {eval_time: 25m, alertname: PvcSyncWebhookErrors, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'pvcsync_volume_changes_failed{pod="a"}', values: 1 1 0 2x10}
    alert_rule_test:
      - {eval_time: 6m, alertname: PvcSyncVolumeChangeFailed, exp_alerts: []}
      - eval_time: 9m
        alertname: PvcSyncVolumeChangeFailed
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A volume has not grown or changed class as it was asked to.
              description: Run `pvc-sync status -A`.
  - interval: 1m
    input_series:
      - {series: 'pvcsync_webhook_unreachable{pod="a"}', values: 1 0 1x4 0x4}
      - {series: 'pvcsync_webhook_unreachable{pod="b"}', values: 0x11}
    alert_rule_test:
      - {eval_time: 3m, alertname: PvcSyncWebhookUnreachable, exp_alerts: []}
      - eval_time: 5m
        alertname: PvcSyncWebhookUnreachable
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The API server cannot call the webhook, so Kubernetes refuses edits of claim templates.
              description: Run `kubectl get events -A --field-selector reason=WebhookUnreachable`.
      - {eval_time: 8m, alertname: PvcSyncWebhookUnreachable, exp_alerts: []}
  - interval: 1m
    input_series:
      - {series: 'pvcsync_move_longest_hold_seconds{pod="a"}', values: 0+60x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: PvcSyncReplicaHeld, exp_alerts: []}
      - eval_time: 11m
        alertname: PvcSyncReplicaHeld
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A move has kept a replica from starting for over ten minutes.
              description: Run `pvc-sync status -A`, and see docs/move.md.
  - interval: 1m
    input_series:
      - {series: 'pvcsync_rollouts_stuck{pod="a"}', values: 1 0 1x10}
    alert_rule_test:
      - {eval_time: 6m, alertname: PvcSyncRolloutStuck, exp_alerts: []}
      - eval_time: 8m
        alertname: PvcSyncRolloutStuck
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: After an edit of its fixed fields, a StatefulSet has a pod that does not get ready.
              description: Run `pvc-sync status -A`.
