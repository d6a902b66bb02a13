# Written by controller/deploy/render. Edit the chart instead.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pvc-sync
  namespace: "pvc-sync"
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "pvc-sync"
      app.kubernetes.io/instance: "pvc-sync"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: pvc-sync
  namespace: "pvc-sync"
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
---
# The controller fills this in. Shipping it empty spares the right to create Secrets.
apiVersion: v1
kind: Secret
metadata:
  name: pvc-sync-webhook
  namespace: "pvc-sync"
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pvc-sync-budgets
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
rules:
  - {apiGroups: [policy], resources: [poddisruptionbudgets/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pvc-sync
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
rules:
  - {apiGroups: [pvcsync.dev], resources: [pvcmoves, pvcsyncs], verbs: [get, list, watch]}
  - {apiGroups: [pvcsync.dev], resources: [pvcmoves/status, pvcsyncs/status], verbs: [patch]}
  - {apiGroups: [pvcsync.dev], resources: [replicamoves], verbs: [list]}
  - {apiGroups: [pvcsync.dev], resources: [statefulsetrecreations], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [apps], resources: [statefulsets/status], verbs: [patch]}
  - {apiGroups: [apps], resources: [controllerrevisions, daemonsets, replicasets], verbs: [list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch, patch]}
  - {apiGroups: [""], resources: [limitranges, pods, replicationcontrollers, resourcequotas], verbs: [list]}
  - {apiGroups: [""], resources: [events], verbs: [list, create, patch]}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [watch]}
  - {apiGroups: [druid.apache.org], resources: [druids], verbs: [get, list, watch]}
  - {apiGroups: [druid.apache.org], resources: [druids/finalizers], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pvc-sync-dry-run
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, patch]}
  - {apiGroups: [apps], resources: [controllerrevisions], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pvc-sync-cluster
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [pvcsync.dev], resources: [clusterpvcsyncs], verbs: [list, watch]}
  - {apiGroups: [pvcsync.dev], resources: [clusterpvcsyncs/status], verbs: [patch]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicybindings], verbs: [list]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattributesclasses], verbs: [get, list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [pvc-sync-webhook]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pvc-sync-volumes
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
rules:
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pvc-sync-view
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [pvcsync.dev], resources: [clusterpvcsyncs, pvcmoves, pvcsyncs, replicamoves, statefulsetrecreations], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pvc-sync-edit
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - {apiGroups: [pvcsync.dev], resources: [pvcmoves, pvcsyncs], verbs: [create, update, patch, delete, deletecollection]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pvc-sync-budgets
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pvc-sync-budgets
subjects:
  - kind: ServiceAccount
    name: pvc-sync
    namespace: "pvc-sync"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pvc-sync
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pvc-sync
subjects:
  - kind: ServiceAccount
    name: pvc-sync
    namespace: "pvc-sync"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pvc-sync-dry-run
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pvc-sync-dry-run
subjects:
  - kind: ServiceAccount
    name: pvc-sync
    namespace: "pvc-sync"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pvc-sync-cluster
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pvc-sync-cluster
subjects:
  - kind: ServiceAccount
    name: pvc-sync
    namespace: "pvc-sync"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pvc-sync-volumes
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pvc-sync-volumes
subjects:
  - kind: ServiceAccount
    name: pvc-sync
    namespace: "pvc-sync"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: pvc-sync-own
  namespace: "pvc-sync"
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [pvc-sync], verbs: [get, patch]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [pvc-sync-webhook], verbs: [get, list, watch, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pvc-sync-own
  namespace: "pvc-sync"
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: pvc-sync-own
subjects:
  - kind: ServiceAccount
    name: pvc-sync
    namespace: "pvc-sync"
---
apiVersion: v1
kind: Service
metadata:
  name: pvc-sync-metrics
  namespace: "pvc-sync"
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
    app.kubernetes.io/component: metrics
spec:
  selector:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: pvc-sync-webhook
  namespace: "pvc-sync"
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  selector:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pvc-sync
  namespace: "pvc-sync"
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: "pvc-sync"
      app.kubernetes.io/instance: "pvc-sync"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: pvc-sync
        app.kubernetes.io/name: pvc-sync
    spec:
      serviceAccountName: pvc-sync
      # The controller takes up to 50 seconds to finish its recreations and the webhook's requests.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: "pvc-sync"
                    app.kubernetes.io/instance: "pvc-sync"
      containers:
        - name: pvc-sync
          image: "pvc-sync:0.5.0"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --leader-elect
            - --lease-name=pvc-sync
            - --workers=4
            - --max-held=4
            - --log-format=json
            - --druid=true
            - --http-address=:8080
            - --exclude-namespace=kube-system
            - --webhook-address=:9443
            - --webhook-name=pvc-sync-webhook
          ports:
            - {name: http, containerPort: 8080}
            - {name: webhook, containerPort: 9443}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 384Mi
            requests:
              cpu: 50m
              memory: 192Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: pvc-sync-webhook
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: hold.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Ignore
    timeoutSeconds: 5
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      - name: not-pvc-sync
        expression: >-
          request.userInfo.username != 'system:serviceaccount:pvc-sync:pvc-sync' &&
          request.?options.?fieldManager.orValue('') != 'pvc-sync'
      - name: edits-no-fixed-field
        expression: >-
          request.operation == 'CREATE' ||
          !(object.spec.?volumeClaimTemplates != oldObject.spec.?volumeClaimTemplates ||
          object.spec.?selector != oldObject.spec.?selector ||
          object.spec.?serviceName != oldObject.spec.?serviceName ||
          object.spec.?podManagementPolicy != oldObject.spec.?podManagementPolicy)
      - name: removes-a-request-or-meets-a-recreation
        expression: >-
          request.operation == 'CREATE' ? !request.dryRun :
          (has(oldObject.metadata.annotations) && 'pvcsync.dev/requested-templates' in oldObject.metadata.annotations) ? (!(has(object.metadata.annotations) && 'pvcsync.dev/requested-templates' in object.metadata.annotations) && !object.metadata.?managedFields.orValue([]).exists(entry, entry.operation == 'Apply' && entry.manager == request.?options.?fieldManager.orValue(''))) :
          'pvcsync.dev/hold' in oldObject.metadata.?finalizers.orValue([]) ? object.spec != oldObject.spec :
          oldObject.spec.template.spec.?volumes.orValue([]).exists(volume, volume.?persistentVolumeClaim.?claimName.orValue('') == 'Waiting-for-pvc-sync') ||
          oldObject.metadata.generation == 1 && (request.?options.?fieldManager.orValue('').contains('helm') ||
          request.?options.?fieldManager.orValue('') == 'kubectl-client-side-apply')
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
  - name: retry-when-pvc-sync-is-running.request.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Fail
    timeoutSeconds: 5
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: not-pvc-sync
        expression: >-
          request.userInfo.username != 'system:serviceaccount:pvc-sync:pvc-sync' &&
          request.?options.?fieldManager.orValue('') != 'pvc-sync'
      - name: edits-no-fixed-field
        expression: >-
          !(object.spec.?volumeClaimTemplates != oldObject.spec.?volumeClaimTemplates ||
          object.spec.?selector != oldObject.spec.?selector ||
          object.spec.?serviceName != oldObject.spec.?serviceName ||
          object.spec.?podManagementPolicy != oldObject.spec.?podManagementPolicy)
      - name: meets-a-request-or-drops-its-label
        expression: >-
          (has(oldObject.metadata.annotations) && 'pvcsync.dev/requested-templates' in oldObject.metadata.annotations) && !(!(has(object.metadata.annotations) && 'pvcsync.dev/requested-templates' in object.metadata.annotations) && !object.metadata.?managedFields.orValue([]).exists(entry, entry.operation == 'Apply' && entry.manager == request.?options.?fieldManager.orValue(''))) &&
          !(object.metadata.?labels == oldObject.metadata.?labels &&
          object.metadata.?annotations == oldObject.metadata.?annotations &&
          size(object.spec) == size(oldObject.spec) &&
          object.spec.all(field, field == 'replicas' || object.spec[?field] == oldObject.spec[?field]) &&
          (object.spec.replicas != oldObject.spec.replicas ||
          object.metadata.?finalizers != oldObject.metadata.?finalizers ||
          object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences) &&
          !request.?options.?fieldManager.orValue('').contains('helm') &&
          !object.metadata.?managedFields.orValue([]).exists(entry, entry.operation == 'Apply' && entry.manager == request.?options.?fieldManager.orValue(''))) ||
          'pvcsync.dev/volumes-pending' in oldObject.metadata.?labels.orValue({}) &&
          !('pvcsync.dev/volumes-pending' in object.metadata.?labels.orValue({}))
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
  - name: by-statefulset.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Ignore
    timeoutSeconds: 5
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: not-pvc-sync
        expression: >-
          request.userInfo.username != 'system:serviceaccount:pvc-sync:pvc-sync' &&
          request.?options.?fieldManager.orValue('') != 'pvc-sync'
      - name: edits-a-fixed-field
        expression: >-
          (object.spec.?volumeClaimTemplates != oldObject.spec.?volumeClaimTemplates ||
          object.spec.?selector != oldObject.spec.?selector ||
          object.spec.?serviceName != oldObject.spec.?serviceName ||
          object.spec.?podManagementPolicy != oldObject.spec.?podManagementPolicy)
    objectSelector:
      matchLabels: {pvcsync.dev/enabled: "true"}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
  - name: by-namespace.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Ignore
    timeoutSeconds: 5
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: not-pvc-sync
        expression: >-
          request.userInfo.username != 'system:serviceaccount:pvc-sync:pvc-sync' &&
          request.?options.?fieldManager.orValue('') != 'pvc-sync'
      - name: edits-a-fixed-field
        expression: >-
          (object.spec.?volumeClaimTemplates != oldObject.spec.?volumeClaimTemplates ||
          object.spec.?selector != oldObject.spec.?selector ||
          object.spec.?serviceName != oldObject.spec.?serviceName ||
          object.spec.?podManagementPolicy != oldObject.spec.?podManagementPolicy)
      - name: not-by-statefulset
        expression: >-
          !has(object.metadata.labels) || !('pvcsync.dev/enabled' in object.metadata.labels) ||
          object.metadata.labels['pvcsync.dev/enabled'] != 'true'
    objectSelector:
      matchExpressions:
        - {key: pvcsync.dev/enabled, operator: NotIn, values: ["true", "false"]}
    namespaceSelector:
      matchExpressions:
        - {key: pvcsync.dev/enabled, operator: In, values: ["true"]}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
  - name: retry-when-pvc-sync-is-running.by-statefulset.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Fail
    timeoutSeconds: 5
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: not-pvc-sync
        expression: >-
          request.userInfo.username != 'system:serviceaccount:pvc-sync:pvc-sync' &&
          request.?options.?fieldManager.orValue('') != 'pvc-sync'
      - name: edits-a-fixed-field
        expression: >-
          (object.spec.?volumeClaimTemplates != oldObject.spec.?volumeClaimTemplates ||
          object.spec.?selector != oldObject.spec.?selector ||
          object.spec.?serviceName != oldObject.spec.?serviceName ||
          object.spec.?podManagementPolicy != oldObject.spec.?podManagementPolicy)
    objectSelector:
      matchLabels: {pvcsync.dev/enabled: "true"}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
  - name: retry-when-pvc-sync-is-running.by-namespace.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Fail
    timeoutSeconds: 5
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: not-pvc-sync
        expression: >-
          request.userInfo.username != 'system:serviceaccount:pvc-sync:pvc-sync' &&
          request.?options.?fieldManager.orValue('') != 'pvc-sync'
      - name: edits-a-fixed-field
        expression: >-
          (object.spec.?volumeClaimTemplates != oldObject.spec.?volumeClaimTemplates ||
          object.spec.?selector != oldObject.spec.?selector ||
          object.spec.?serviceName != oldObject.spec.?serviceName ||
          object.spec.?podManagementPolicy != oldObject.spec.?podManagementPolicy)
      - name: not-by-statefulset
        expression: >-
          !has(object.metadata.labels) || !('pvcsync.dev/enabled' in object.metadata.labels) ||
          object.metadata.labels['pvcsync.dev/enabled'] != 'true'
    objectSelector:
      matchExpressions:
        - {key: pvcsync.dev/enabled, operator: NotIn, values: ["true", "false"]}
    namespaceSelector:
      matchExpressions:
        - {key: pvcsync.dev/enabled, operator: In, values: ["true"]}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
  - name: retry-when-pvc-sync-is-running.managers.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Fail
    timeoutSeconds: 5
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: not-pvc-sync
        expression: >-
          request.userInfo.username != 'system:serviceaccount:pvc-sync:pvc-sync' &&
          request.?options.?fieldManager.orValue('') != 'pvc-sync'
      - name: applies-to-fields-of-pvc-sync
        expression: >-
          oldObject.metadata.?managedFields.orValue([]).exists(entry, entry.manager == 'pvc-sync' &&
          entry.?fieldsV1[?'f:spec'][?'f:selector'].hasValue()) &&
          object.metadata.?managedFields.orValue([]).exists(entry, entry.operation == 'Apply' && entry.manager == request.?options.?fieldManager.orValue('')) && !(has(object.metadata.annotations) && 'pvcsync.dev/requested-templates' in object.metadata.annotations)
    namespaceSelector:
      matchExpressions:
        - {key: pvcsync.dev/enabled, operator: In, values: ["true", by-statefulset]}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
  - name: pods.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Ignore
    timeoutSeconds: 5
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, DELETE], scope: Namespaced}
      - {apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: of-a-replica-by-the-statefulset-controller
        expression: >-
          (request.operation == 'DELETE' ? oldObject : object).metadata.?ownerReferences.orValue([]).exists(owner,
          owner.kind == (request.operation == 'UPDATE' ? 'Pod' : 'StatefulSet')) &&
          (request.userInfo.username == 'system:serviceaccount:kube-system:statefulset-controller' ||
          !has(request.options.fieldManager) && !has(request.options.propagationPolicy) && !has(request.options.preconditions) &&
          authorizer.group('apps').resource('statefulsets').subresource('status').namespace(request.namespace).check('update').allowed())
    namespaceSelector:
      matchExpressions:
        - {key: pvcsync.dev/enabled, operator: In, values: ["true", by-statefulset]}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
  - name: volumes.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Ignore
    timeoutSeconds: 5
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: the-statefulset-controller-changes-volumes
        expression: >-
          object.spec.?volumes != oldObject.spec.?volumes &&
          (request.userInfo.username == 'system:serviceaccount:kube-system:statefulset-controller' ||
          !has(request.options.fieldManager) && !has(request.options.propagationPolicy) && !has(request.options.preconditions) &&
          authorizer.group('apps').resource('statefulsets').subresource('status').namespace(request.namespace).check('update').allowed())
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
  - name: recreation.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Ignore
    timeoutSeconds: 1
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [CREATE], scope: Namespaced}
    matchConditions:
      - name: by-pvc-sync
        expression: request.userInfo.username == 'system:serviceaccount:pvc-sync:pvc-sync' && !request.dryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
  - name: probe.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Fail
    timeoutSeconds: 5
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [events], operations: [CREATE], scope: Namespaced}
    objectSelector:
      matchLabels: {pvcsync.dev/probe: "true"}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: "pvc-sync"}
    matchConditions:
      - name: by-pvc-sync
        expression: request.userInfo.username == 'system:serviceaccount:pvc-sync:pvc-sync'
  - name: claims.pvcsync.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: pvc-sync-webhook, namespace: "pvc-sync", path: /mutate}
    failurePolicy: Ignore
    timeoutSeconds: 2
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims], operations: [CREATE], scope: Namespaced}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system"]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-excluded
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], operations: ["*"], scope: Namespaced}
    # Its reports, and what it needs if it is installed there. Its Roles limit the second kind by name.
    excludeResourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [events, secrets], operations: ["*"]}
      - {apiGroups: [pvcsync.dev], apiVersions: ["*"], resources: [pvcmoves/status, pvcsyncs/status], operations: [UPDATE]}
      - {apiGroups: [pvcsync.dev], apiVersions: ["*"], resources: [statefulsetrecreations], operations: [DELETE]}
      - {apiGroups: [coordination.k8s.io], apiVersions: [v1], resources: [leases], operations: ["*"]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments/scale], operations: [UPDATE]}
  matchConditions:
    - name: pvc-sync
      expression: request.userInfo.username == 'system:serviceaccount:pvc-sync:pvc-sync'
  validations:
    # It may still change or remove a label of its own that a StatefulSet has.
    - expression: >-
        request.operation == 'UPDATE' && request.resource.resource == 'statefulsets' && request.?subResource.orValue('') == '' &&
        object.spec == oldObject.spec && object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        [object, oldObject].all(either, either.metadata.?labels.orValue({}).all(key,
        object.metadata.?labels[?key] == oldObject.metadata.?labels[?key] ||
        key.matches('^pvcsync[.]dev/(pending|rollout|volumes-pending|earlier-mounts)$') && oldObject.metadata.?labels[?key].hasValue()))
      reason: Forbidden
      message: >-
        pvc-sync may change nothing in a namespace of the chart value excludeNamespaces. If it has begun work there, take the
        namespace out of that value until that has ended. Without the chart, delete the ValidatingAdmissionPolicyBinding
        pvc-sync-excluded, and apply the manifests again afterwards.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-rollout
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: apps/v1, kind: StatefulSet}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [DELETE]}
    objectSelector:
      matchExpressions:
        - {key: statefulset.kubernetes.io/pod-name, operator: Exists}
  matchConditions:
    - name: its-statefulset-has-a-stand-in
      expression: >-
        oldObject.metadata.name.startsWith(params.metadata.name + '-') &&
        oldObject.metadata.?ownerReferences.orValue([]).all(owner, owner.kind != 'StatefulSet' || owner.uid == params.metadata.uid) &&
        params.spec.template.spec.?volumes.orValue([]).exists(volume, volume.?persistentVolumeClaim.?claimName.orValue('') == 'Waiting-for-pvc-sync')
  variables:
    - name: ordinal
      expression: oldObject.metadata.name.substring(size(params.metadata.name) + 1)
  validations:
    # A scale-down goes through, and so does the delete of a pod that has ended.
    - expression: >-
        has(oldObject.metadata.deletionTimestamp) || oldObject.status.phase in ['Succeeded', 'Failed'] || !(
        variables.ordinal.matches('^[0-9]{1,10}$') &&
        int(variables.ordinal) >= params.spec.?ordinals.?start.orValue(0) &&
        int(variables.ordinal) < params.spec.?ordinals.?start.orValue(0) + params.spec.replicas &&
        (request.userInfo.username == 'system:serviceaccount:kube-system:statefulset-controller' ||
        !has(request.options.fieldManager) && !has(request.options.propagationPolicy) && !has(request.options.preconditions) &&
        authorizer.group('apps').resource('statefulsets').subresource('status').namespace(request.namespace).check('update').allowed()))
      reason: Forbidden
      message: >-
        This pod could not be replaced, since its StatefulSet has yet to get the claim template for one of its
        volumes. pvc-sync adds that when it runs. If the edit was taken back, apply the earlier manifest while pvc-sync runs.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-new-claims
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: apps/v1, kind: StatefulSet}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims], operations: [CREATE]}
  matchConditions:
    - name: missed-by-the-webhook
      expression: >-
        object.metadata.name.contains('-' + params.metadata.name + '-') &&
        !('pvcsync.dev/admitted' in object.metadata.?annotations.orValue({}))
  variables:
    - name: ordinal
      expression: object.metadata.name.substring(object.metadata.name.lastIndexOf('-') + 1)
    - name: edit
      expression: params.metadata.?annotations[?'pvcsync.dev/requested-templates'].orValue('')
    # Sizes, attributes classes and keys can be patched in later, but for the old annotation of the class.
    - name: editsWhatNoPatchCan
      expression: >-
        variables.edit.matches('"(storageClassName|accessModes|dataSource|dataSourceRef|selector|limits|volume.beta.kubernetes.io/storage-class)":') ||
        variables.edit != '' && 'volume.beta.kubernetes.io/storage-class' in object.metadata.?annotations.orValue({})
  validations:
    - expression: >-
        !(variables.editsWhatNoPatchCan &&
        params.spec.?volumeClaimTemplates.orValue([]).exists(template,
        object.metadata.name == template.metadata.name + '-' + params.metadata.name + '-' + variables.ordinal) &&
        variables.ordinal.matches('^[0-9]{1,10}$') &&
        int(variables.ordinal) >= params.spec.?ordinals.?start.orValue(0) &&
        int(variables.ordinal) < params.spec.?ordinals.?start.orValue(0) + params.spec.replicas &&
        (request.userInfo.username == 'system:serviceaccount:kube-system:statefulset-controller' ||
        !has(request.options.fieldManager) && !has(request.options.propagationPolicy) && !has(request.options.preconditions) &&
        authorizer.group('apps').resource('statefulsets').subresource('status').namespace(request.namespace).check('update').allowed()))
      reason: Forbidden
      message: >-
        This claim would be made from the old template, and could not be changed afterwards. It is made once
        pvc-sync answers, which has an edit of that template to give it.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-watch-pvc-sync
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
    pvcsync.dev/keep: "true"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: apps/v1, kind: StatefulSet}
  matchConstraints:
    resourceRules:
      - {apiGroups: [pvcsync.dev], apiVersions: [v1alpha1], resources: [pvcsyncs], operations: [CONNECT]}
  validations:
    - expression: "true"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-hold
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [UPDATE, DELETE]}
  matchConditions:
    # A request ends in the templates that it removes, whose claims a delete would still take along.
    - name: held-or-losing-a-template
      expression: >-
        'pvcsync.dev/hold' in oldObject.metadata.?finalizers.orValue([]) || (request.operation == 'DELETE' &&
        oldObject.metadata.?annotations[?'pvcsync.dev/requested-templates'].orValue('').endsWith('":null}'))
    - name: not-pvc-sync
      expression: >-
        !(request.userInfo.username in ["system:serviceaccount:pvc-sync:pvc-sync"])
    - name: not-kubernetes
      expression: >-
        !(request.userInfo.username in [
        'system:kube-controller-manager',
        'system:serviceaccount:kube-system:namespace-controller',
        'system:serviceaccount:kube-system:statefulset-controller'])
    # Before the hold, its delete comes from a deleted owner. It tries again until the template is gone.
    - name: not-the-garbage-collector-in-a-hold
      expression: >-
        request.userInfo.username != 'system:serviceaccount:kube-system:generic-garbage-collector' ||
        !('pvcsync.dev/hold' in oldObject.metadata.?finalizers.orValue([]))
  validations:
    # The garbage collector has to drop `orphan` and `foregroundDeletion`, and goes by other names
    # in some clusters. So anyone may: while the hold stays, nothing is collected.
    # The same goes for the namespace controller's delete, after which nothing is left to protect.
    - expression: >-
        request.operation == 'DELETE' ? namespaceObject.status.phase == 'Terminating' :
        object.spec.template == oldObject.spec.template &&
        has(object.metadata.finalizers) && 'pvcsync.dev/hold' in object.metadata.finalizers
      reason: Forbidden
      message: >-
        pvc-sync is recreating this StatefulSet, and until it has, deleting it, dropping its finalizers
        or editing its pod template could lose data. Retry in a few seconds.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-stand-in
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  validations:
    # Such a pod could never start, and under OrderedReady it would stop the rollout until someone deleted it.
    - expression: >-
        !object.spec.?volumes.orValue([]).exists(volume, volume.?persistentVolumeClaim.?claimName.orValue('') == 'Waiting-for-pvc-sync')
      reason: Forbidden
      message: >-
        This pod's StatefulSet has yet to get the claim template for one of its volumes, and pvc-sync is about
        to add that. If the edit was taken back, apply the earlier manifest while pvc-sync runs.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-records
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [pvcsync.dev], apiVersions: ["*"], resources: [statefulsetrecreations, replicamoves], operations: [CREATE, UPDATE]}
  validations:
    # The garbage collector updates a record that is deleted in the foreground.
    - expression: >-
        request.userInfo.username in ["system:serviceaccount:pvc-sync:pvc-sync"] ||
        (request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp) &&
        object.spec == oldObject.spec && object.status == oldObject.status)
      reason: Forbidden
      message: Only pvc-sync may write a StatefulSetRecreation or a ReplicaMove, since it acts on what they say.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-dry-run
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [controllerrevisions], operations: [UPDATE]}
  matchConditions:
    - name: pvc-sync
      expression: request.userInfo.username == "system:serviceaccount:pvc-sync:pvc-sync"
    # Its answer has to show whatever admission would change, labels included.
    - name: no-dry-run-of-orphaning
      expression: >-
        !(request.?dryRun.orValue(false) && request.?options.?fieldManager.orValue('') == 'pvc-sync-orphaning')
    # The revision of a pod template that stood in for the user's becomes the oldest.
    - name: no-demotion-of-an-orphan-revision
      expression: >-
        !(request.operation == 'UPDATE' && object.?revision.orValue(1) == 0 && !has(oldObject.metadata.ownerReferences) &&
        !has(object.metadata.ownerReferences) && object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers)
  validations:
    - expression: request.operation == 'UPDATE'
      reason: Forbidden
      message: pvc-sync may create pods only as a dry run.
    # A dry run of relabelling has to fail where relabelling would.
    - expression: has(request.dryRun) && request.dryRun && object.metadata.?labels == oldObject.metadata.?labels
      reason: Forbidden
      message: pvc-sync may patch pods and revisions only as a dry run. To let it relabel them, set the chart value relabelPods.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-budgets
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [policy], apiVersions: [v1], resources: [poddisruptionbudgets/status], operations: [UPDATE]}
  variables:
    - name: byPvcSync
      expression: request.userInfo.username == "system:serviceaccount:pvc-sync:pvc-sync"
    - name: conditions
      expression: object.status.?conditions.orValue([]).map(each, each.type).filter(name, name.startsWith('pvcsync.dev/'))
  validations:
    # The disruption controller answers a refusal by allowing no disruption, so evictions get 429.
    - expression: >-
        ((object.status.disruptionsAllowed == 0 && object.status.currentHealthy == 0) ||
        variables.conditions.all(name, name == 'pvcsync.dev/Recounting')) &&
        (object.status.expectedPods >= oldObject.status.expectedPods || size(variables.conditions) == 0 || variables.byPvcSync)
      reason: Forbidden
      message: >-
        pvc-sync is recreating a StatefulSet that this budget covers, whose pods the budget miscounts
        meanwhile. It opens again by itself afterwards.
    - expression: >-
        !variables.byPvcSync || (
        object.status.disruptionsAllowed in [0, int(oldObject.status.disruptionsAllowed)] &&
        object.status.?observedGeneration.orValue(0) in [0, int(oldObject.status.?observedGeneration.orValue(0))] &&
        object.status.currentHealthy in [0, int(oldObject.status.currentHealthy)] &&
        object.status.desiredHealthy == oldObject.status.desiredHealthy &&
        object.status.?disruptedPods == oldObject.status.?disruptedPods)
      reason: Forbidden
      message: pvc-sync may only close a budget, and leave it to the disruption controller to open it.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-ca-bundle
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [admissionregistration.k8s.io], apiVersions: [v1], resources: [mutatingwebhookconfigurations], operations: [UPDATE]}
  matchConditions:
    - name: pvc-sync
      expression: request.userInfo.username == 'system:serviceaccount:pvc-sync:pvc-sync'
  variables:
    - name: now
      expression: dyn(object).?webhooks.orValue([])
    - name: before
      expression: dyn(oldObject).?webhooks.orValue([])
  validations:
    - expression: >-
        variables.now.map(hook, hook.name) == variables.before.map(hook, hook.name) &&
        variables.now.all(hook, variables.before.filter(old, old.name == hook.name).all(old,
        [hook, old].all(either, either.all(field, field == 'clientConfig' || (field in hook && field in old && hook[field] == old[field]))) &&
        hook.clientConfig.?url == old.clientConfig.?url && hook.clientConfig.?service == old.clientConfig.?service)) &&
        object.metadata.?labels == oldObject.metadata.?labels && object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
      reason: Forbidden
      message: pvc-sync may change only the CA bundle of its webhooks.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-excluded
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
    pvcsync.dev/excludes: "true"
spec:
  policyName: pvc-sync-excluded
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: ["kube-system"]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-rollout
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  policyName: pvc-sync-rollout
  validationActions: [Deny]
  paramRef:
    parameterNotFoundAction: Allow
    selector:
      matchExpressions:
        - {key: pvcsync.dev/volumes-pending, operator: Exists}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-new-claims
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  policyName: pvc-sync-new-claims
  validationActions: [Deny]
  paramRef:
    parameterNotFoundAction: Allow
    selector:
      matchExpressions:
        - {key: pvcsync.dev/pending, operator: Exists}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-watch-pvc-sync
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
    pvcsync.dev/keep: "true"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  policyName: pvc-sync-watch-pvc-sync
  validationActions: [Audit]
  paramRef: {parameterNotFoundAction: Allow, selector: {}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-hold
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  policyName: pvc-sync-hold
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-stand-in
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  policyName: pvc-sync-stand-in
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-records
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  policyName: pvc-sync-records
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-dry-run
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  policyName: pvc-sync-dry-run
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-budgets
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  policyName: pvc-sync-budgets
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-ca-bundle
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  policyName: pvc-sync-ca-bundle
  validationActions: [Deny]
