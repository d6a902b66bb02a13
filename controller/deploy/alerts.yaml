# Example Prometheus alert rules. With the Prometheus operator, use them as a PrometheusRule's spec.
groups:
  - name: pvc-sync
    rules:
      - alert: PvcSyncStatefulSetHeld
        expr: max(pvcsync_statefulsets_held) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A StatefulSet is stuck in mid-recreation, and its pods are not being replaced.
          description: Run `pvc-sync status -A`, and see docs/troubleshooting.md.
      - alert: PvcSyncReplicaHeld
        expr: max(pvcsync_move_longest_hold_seconds) > 600
        labels: {severity: critical}
        annotations:
          summary: A move has kept a replica from starting for over ten minutes.
          description: Run `pvc-sync status -A`, and see docs/move.md.
      - alert: PvcSyncMoveStalled
        expr: max(pvcsync_moves_stalled) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A PVCMove is refused, has failed or needs a person.
          description: Run `pvc-sync status -A`, and see docs/move.md.
      - alert: PvcSyncRolloutStuck
        expr: max(pvcsync_rollouts_stuck) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: After an edit of its fixed fields, a StatefulSet has a pod that does not get ready.
          description: Run `pvc-sync status -A`.
      - alert: PvcSyncNoLeader
        expr: absent(pvcsync_leader == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No replica of pvc-sync is working. A recreation that it had begun stays unfinished.
          description: Look at the pods of pvc-sync. `pvc-sync status -A` from a checkout lists what is unfinished.
      - alert: PvcSyncBlocked
        expr: max(pvcsync_statefulsets_blocked) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A change is refused or keeps failing.
          description: Run `pvc-sync status -A`.
      - alert: PvcSyncWebhookErrors
        expr: sum(increase(pvcsync_webhook_errors_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The webhook failed on a request, so Kubernetes may have refused an edit of claim templates.
          description: The log of pvc-sync has the stack trace.
      - alert: PvcSyncWebhookUnreachable
        expr: max(pvcsync_webhook_unreachable) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The API server cannot call the webhook, so Kubernetes refuses edits of claim templates.
          description: Run `kubectl get events -A --field-selector reason=WebhookUnreachable`.
      - alert: PvcSyncVolumeChangeFailed
        expr: max(pvcsync_volume_changes_failed) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A volume has not grown or changed class as it was asked to.
          description: Run `pvc-sync status -A`.
      - alert: PvcSyncClaimsOutOfSync
        expr: max(pvcsync_claims_out_of_sync) > 0
        for: 6h
        labels: {severity: info}
        annotations:
          summary: Some claims have lacked what is asked of them for hours.
          description: Run `pvc-sync status -A`.
      - alert: PvcSyncChangeWaits
        expr: max(pvcsync_statefulsets_waiting) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: A change has waited for an hour for pods to be ready, or for other recreations.
          description: Run `pvc-sync status -A`.
      - alert: PvcSyncPodsLackVolumes
        expr: max(pvcsync_pods_lacking_volumes) > 0
        for: 6h
        labels: {severity: info}
        annotations:
          summary: Some pods have lacked the volume of an added template for hours.
          description: Run `pvc-sync status -A`.
      - alert: PvcSyncMoveUnfinished
        expr: max(pvcsync_moves_unfinished) > 0
        for: 24h
        labels: {severity: info}
        annotations:
          summary: A PVCMove has been under way, waiting or suspended for a day.
          description: Run `pvc-sync status -A`.
