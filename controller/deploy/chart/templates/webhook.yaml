{{- define "pvc-sync.everywhere" }}
    {{- with include "pvc-sync.called" . }}
    namespaceSelector:
      matchExpressions:
        {{ . }}
    {{- end }}
{{- end }}
{{- define "pvc-sync.optedIn" }}
    namespaceSelector:
      matchExpressions:
        - {key: pvcsync.dev/enabled, operator: In, values: ["true", by-statefulset]}
        {{- with include "pvc-sync.called" . }}
        {{ . }}
        {{- end }}
{{- end }}
{{- define "pvc-sync.editsFixedField" -}}
(object.spec.?volumeClaimTemplates != oldObject.spec.?volumeClaimTemplates ||
object.spec.?selector != oldObject.spec.?selector ||
object.spec.?serviceName != oldObject.spec.?serviceName ||
object.spec.?podManagementPolicy != oldObject.spec.?podManagementPolicy)
{{- end }}
{{- /* Takes "object" or "oldObject". */}}
{{- define "pvc-sync.hasRequest" -}}
(has({{ . }}.metadata.annotations) && 'pvcsync.dev/requested-templates' in {{ . }}.metadata.annotations)
{{- end }}
{{- /*
Whether an update only scales, or only changes finalizers or owners as the garbage collector does.
A manifest that does so also takes a request back, by not asking for it, so those do not count.
*/}}
{{- define "pvc-sync.saysNothingOfRequest" -}}
(object.metadata.?labels == oldObject.metadata.?labels &&
object.metadata.?annotations == oldObject.metadata.?annotations &&
size(object.spec) == size(oldObject.spec) &&
object.spec.all(field, field == 'replicas' || object.spec[?field] == oldObject.spec[?field]) &&
(object.spec.replicas != oldObject.spec.replicas ||
object.metadata.?finalizers != oldObject.metadata.?finalizers ||
object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences) &&
!request.?options.?fieldManager.orValue('').contains('helm') &&
!{{ include "pvc-sync.byApplier" . }})
{{- end }}
{{- define "pvc-sync.byApplier" -}}
object.metadata.?managedFields.orValue([]).exists(entry, entry.operation == 'Apply' && entry.manager == request.?options.?fieldManager.orValue(''))
{{- end }}
{{- /* A server-side apply drops the request too, whatever it wants, since it has no such annotation. */}}
{{- define "pvc-sync.removesRequest" -}}
(!{{ include "pvc-sync.hasRequest" "object" }} && !{{ include "pvc-sync.byApplier" . }})
{{- end }}
{{- /* A recreation must not wait on the webhook of a replica that has just died, nor `plan` on any. */}}
{{- define "pvc-sync.byOthers" -}}
- name: not-pvc-sync
  expression: >-
    request.userInfo.username != 'system:serviceaccount:{{ .Release.Namespace }}:{{ include "pvc-sync.fullname" . }}' &&
    request.?options.?fieldManager.orValue('') != 'pvc-sync'
{{- end }}
{{- define "pvc-sync.call" -}}
admissionReviewVersions: [v1]
sideEffects: None
clientConfig:
  service: {name: {{ include "pvc-sync.fullname" . }}-webhook, namespace: {{ .Release.Namespace | quote }}, path: /mutate}
  {{- with .Values.webhook.caBundle }}
  caBundle: {{ . }}
  {{- end }}
{{- end }}
{{- /* Takes the root, a failure policy and operations. It ends in matchConditions, for the caller to add to. */}}
{{- define "pvc-sync.statefulSets" -}}
{{- $root := first . -}}
{{ include "pvc-sync.call" $root }}
failurePolicy: {{ index . 1 }}
timeoutSeconds: {{ $root.Values.webhook.timeoutSeconds }}
rules:
  - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [{{ last . }}], scope: Namespaced}
matchConditions:
  {{- include "pvc-sync.byOthers" $root | nindent 2 }}
{{- end }}
{{- if include "pvc-sync.webhook" . }}
{{- $name := include "pvc-sync.fullname" . }}
{{- if not .Values.webhook.certSecret }}
# The controller fills this in. Shipping it empty spares the right to create Secrets.
apiVersion: v1
kind: Secret
{{ include "pvc-sync.metadata" (list . "-webhook" .Release.Namespace) }}
---
{{- end }}
apiVersion: v1
kind: Service
{{ include "pvc-sync.metadata" (list . "-webhook" .Release.Namespace) }}
spec:
  selector:
    {{- include "pvc-sync.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "pvc-sync.metadata" (list . "-webhook" "") }}
  {{- /* AKS would add to each namespaceSelector, and the next server-side apply would conflict. */}}
  annotations:
    {{- merge (dict) .Values.webhook.annotations (dict "admissions.enforcer/disabled" "true") | toYaml | nindent 4 }}
webhooks:
  {{- /*
  Requests that work without pvc-sync: someone else's create, which is to wait while a StatefulSet is absent,
  the removal of a request, an update of a held StatefulSet, which is to wait too, an update of one with a
  stand-in volume, which is to go, and the first patch of a new one, which may have been worked out from its predecessor.
  */}}
  - name: hold.pvcsync.dev
    {{- include "pvc-sync.statefulSets" (list . "Ignore" "CREATE, UPDATE") | nindent 4 }}
      - name: edits-no-fixed-field
        expression: >-
          request.operation == 'CREATE' ||
          {{- printf "!%s" (include "pvc-sync.editsFixedField" .) | nindent 10 }}
      - name: removes-a-request-or-meets-a-recreation
        expression: >-
          request.operation == 'CREATE' ? !request.dryRun :
          {{ include "pvc-sync.hasRequest" "oldObject" }} ? {{ include "pvc-sync.removesRequest" . }} :
          'pvcsync.dev/hold' in oldObject.metadata.?finalizers.orValue([]) ? object.spec != oldObject.spec :
          oldObject.spec.template.spec.?volumes.orValue([]).exists(volume, {{ include "pvc-sync.isStandIn" . }}) ||
          oldObject.metadata.generation == 1 && (request.?options.?fieldManager.orValue('').contains('helm') ||
          request.?options.?fieldManager.orValue('') == 'kubectl-client-side-apply')
    {{- include "pvc-sync.everywhere" . }}
  {{- /* The API server's error for a failed call has nothing of ours but the name, so that gives the remedy. */}}
  {{- /* The guard and the uninstall go by the label volumes-pending, which a replace would drop. The webhook puts it back. */}}
  - name: retry-when-pvc-sync-is-running.request.pvcsync.dev
    {{- include "pvc-sync.statefulSets" (list . "Fail" "UPDATE") | nindent 4 }}
      - name: edits-no-fixed-field
        expression: >-
          {{- printf "!%s" (include "pvc-sync.editsFixedField" .) | nindent 10 }}
      - name: meets-a-request-or-drops-its-label
        expression: >-
          {{ include "pvc-sync.hasRequest" "oldObject" }} && !{{ include "pvc-sync.removesRequest" . }} &&
          {{- printf "!%s ||" (include "pvc-sync.saysNothingOfRequest" .) | nindent 10 }}
          'pvcsync.dev/volumes-pending' in oldObject.metadata.?labels.orValue({}) &&
          !('pvcsync.dev/volumes-pending' in object.metadata.?labels.orValue({}))
    {{- include "pvc-sync.everywhere" . }}
  {{- /*
  Selectors can only be ANDed, so each way to opt in has webhooks of its own. The first takes the edit
  out. The second is called only if it is still there, and fails where Kubernetes would answer 422,
  for which some tools delete the StatefulSet.
  */}}
  {{- range $policy := list "Ignore" "Fail" }}
  {{- range list "statefulset" "namespace" }}
  - name: {{ eq $policy "Fail" | ternary "retry-when-pvc-sync-is-running." "" }}by-{{ . }}.pvcsync.dev
    {{- include "pvc-sync.statefulSets" (list $ $policy "UPDATE") | nindent 4 }}
      - name: edits-a-fixed-field
        expression: >-
          {{- include "pvc-sync.editsFixedField" $ | nindent 10 }}
    {{- if eq . "statefulset" }}
    objectSelector:
      matchLabels: {pvcsync.dev/enabled: "true"}
    {{- include "pvc-sync.everywhere" $ }}
    {{- else }}
      {{- /* A selector matches the old object too, and no update may be deferred twice. */}}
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
        {{- with include "pvc-sync.called" $ }}
        {{ . }}
        {{- end }}
    {{- end }}
  {{- end }}
  {{- end }}
  {{- /* Until the fields of a new StatefulSet are back with their managers, an apply would remove none. */}}
  - name: retry-when-pvc-sync-is-running.managers.pvcsync.dev
    {{- include "pvc-sync.statefulSets" (list . "Fail" "UPDATE") | nindent 4 }}
      - name: applies-to-fields-of-pvc-sync
        expression: >-
          oldObject.metadata.?managedFields.orValue([]).exists(entry, entry.manager == 'pvc-sync' &&
          entry.?fieldsV1[?'f:spec'][?'f:selector'].hasValue()) &&
          {{ include "pvc-sync.byApplier" . }} && !{{ include "pvc-sync.hasRequest" "object" }}
    {{- include "pvc-sync.optedIn" . }}
  {{- /* Skipped on failure, so that a dead pvc-sync stops no other StatefulSet's rollout. The guard covers the outage. */}}
  - name: pods.pvcsync.dev
    {{- include "pvc-sync.call" . | nindent 4 }}
    failurePolicy: Ignore
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, DELETE], scope: Namespaced}
      - {apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: of-a-replica-by-the-statefulset-controller
        expression: >-
          (request.operation == 'DELETE' ? oldObject : object).metadata.?ownerReferences.orValue([]).exists(owner,
          owner.kind == (request.operation == 'UPDATE' ? 'Pod' : 'StatefulSet')) &&
          {{- include "pvc-sync.byStatefulSetController" . | nindent 10 }}
    {{- include "pvc-sync.optedIn" . }}
  {{- /* Such an update is never valid. Without the webhook it fails, as it would anyway. A namespace that has opted out may still need this. */}}
  - name: volumes.pvcsync.dev
    {{- include "pvc-sync.call" . | nindent 4 }}
    failurePolicy: Ignore
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: the-statefulset-controller-changes-volumes
        expression: >-
          object.spec.?volumes != oldObject.spec.?volumes &&
          {{- include "pvc-sync.byStatefulSetController" . | nindent 10 }}
    {{- include "pvc-sync.everywhere" . }}
  {{- /* The StatefulSet is absent meanwhile, so this gets the least time that there is. */}}
  - name: recreation.pvcsync.dev
    {{- include "pvc-sync.call" . | nindent 4 }}
    failurePolicy: Ignore
    timeoutSeconds: 1
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [CREATE], scope: Namespaced}
    matchConditions:
      - name: by-pvc-sync
        expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}' && !request.dryRun
    {{- include "pvc-sync.everywhere" . }}
  {{- /* Only the controller's own dry run matches this. It fails, so that the error says why the others cannot be called. */}}
  - name: probe.pvcsync.dev
    {{- include "pvc-sync.call" . | nindent 4 }}
    failurePolicy: Fail
    timeoutSeconds: 5
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [events], operations: [CREATE], scope: Namespaced}
    objectSelector:
      matchLabels: {pvcsync.dev/probe: "true"}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}}
    matchConditions:
      - name: by-pvc-sync
        expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}'
  {{- if .Values.webhook.claims.enabled }}
  - name: claims.pvcsync.dev
    {{- include "pvc-sync.call" . | nindent 4 }}
    failurePolicy: Ignore
    timeoutSeconds: {{ .Values.webhook.claims.timeoutSeconds }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims], operations: [CREATE], scope: Namespaced}
    {{- include "pvc-sync.everywhere" . }}
  {{- end }}
{{- if and (include "pvc-sync.on" (list .Values.guard.enabled true)) (not .Values.webhook.certSecret) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "pvc-sync.metadata" (list . "-ca-bundle" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [admissionregistration.k8s.io], apiVersions: [v1], resources: [mutatingwebhookconfigurations], operations: [UPDATE]}
  matchConditions:
    - name: pvc-sync
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}'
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
{{ include "pvc-sync.metadata" (list . "-ca-bundle" "") }}
spec:
  policyName: {{ $name }}-ca-bundle
  validationActions: [Deny]
{{- end }}
{{- end }}
