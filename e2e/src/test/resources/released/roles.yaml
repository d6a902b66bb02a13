---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pvc-sync
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
rules:
  - {apiGroups: [pvcsync.dev], resources: [pvcsyncs], verbs: [get, list, watch]}
  - {apiGroups: [pvcsync.dev], resources: [pvcsyncs/status], verbs: [patch]}
  - {apiGroups: [pvcsync.dev], resources: [statefulsetrecreations], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [apps], resources: [controllerrevisions], verbs: [list]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch, patch]}
  - {apiGroups: [""], resources: [pods, resourcequotas], verbs: [list]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - {apiGroups: [druid.apache.org], resources: [druids], verbs: [get, list, watch]}
  - {apiGroups: [druid.apache.org], resources: [druids/finalizers], verbs: [update]}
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
  - {apiGroups: [storage.k8s.io], resources: [volumeattributesclasses], verbs: [get, list]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [pvc-sync-webhook]
    verbs: [get, list, watch, patch]
