# As release 0.3.0 stored it, read back from the API server. Never edit this.
apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-30T01:47:57Z"
    generateName: db-
    generation: 1
    labels:
      app: database
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: db-5bc6875999
      statefulset.kubernetes.io/pod-name: db-0
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
        f:spec:
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/logs"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
          f:volumes:
            .: {}
            k:{"name":"data"}:
              .: {}
              f:name: {}
              f:persistentVolumeClaim:
                .: {}
                f:claimName: {}
            k:{"name":"logs"}:
              .: {}
              f:name: {}
              f:persistentVolumeClaim:
                .: {}
                f:claimName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T01:47:57Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:phase: {}
      manager: tests
      operation: Update
      subresource: status
      time: "2026-12-30T01:47:57Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            f:app: {}
      manager: pvc-sync
      operation: Update
      time: "2026-12-30T01:47:59Z"
    name: db-0
    namespace: shop
    resourceVersion: "802"
    uid: 86e91f2e-e2e8-4f68-a9a4-eeb3a2adad81
  spec:
    containers:
    - image: database:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /logs
        name: logs
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-m7lh6
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: db-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: stand-in
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    subdomain: db
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: data-db-0
    - name: logs
      persistentVolumeClaim:
        claimName: logs-db-0
    - name: kube-api-access-m7lh6
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T01:47:56Z"
      status: "True"
      type: Ready
    phase: Running
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-30T01:47:57Z"
    generateName: db-
    generation: 1
    labels:
      app: db
      apps.kubernetes.io/pod-index: "1"
      controller-revision-hash: db-5bc6875999
      statefulset.kubernetes.io/pod-name: db-1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
        f:spec:
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/logs"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:subdomain: {}
          f:terminationGracePeriodSeconds: {}
          f:volumes:
            .: {}
            k:{"name":"data"}:
              .: {}
              f:name: {}
              f:persistentVolumeClaim:
                .: {}
                f:claimName: {}
            k:{"name":"logs"}:
              .: {}
              f:name: {}
              f:persistentVolumeClaim:
                .: {}
                f:claimName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T01:47:57Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:phase: {}
      manager: tests
      operation: Update
      subresource: status
      time: "2026-12-30T01:47:57Z"
    name: db-1
    namespace: shop
    resourceVersion: "793"
    uid: 20986eae-8ef6-4fb9-9786-9c6e5de51b1c
  spec:
    containers:
    - image: database:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /logs
        name: logs
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-8zrcf
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: db-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: stand-in
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    subdomain: db
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: data-db-1
    - name: logs
      persistentVolumeClaim:
        claimName: logs-db-1
    - name: kube-api-access-8zrcf
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T01:47:56Z"
      status: "True"
      type: Ready
    phase: Running
    qosClass: BestEffort
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          labels:
            app: db
        spec:
          containers:
          - image: database:1
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            volumeMounts:
            - mountPath: /logs
              name: logs
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: stand-in
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    annotations:
      pvcsync.dev/allow: all
    creationTimestamp: "2026-12-30T01:47:57Z"
    labels:
      app: db
      controller.kubernetes.io/hash: 5bc6875999
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:annotations:
            .: {}
            f:pvcsync.dev/allow: {}
          f:labels:
            .: {}
            f:app: {}
            f:controller.kubernetes.io/hash: {}
        f:revision: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T01:47:57Z"
    name: db-5bc6875999
    namespace: shop
    resourceVersion: "794"
    uid: 2a3ef46f-a3b5-4596-9c17-3d4a20789699
  revision: 1
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          labels:
            app: db
        spec:
          containers:
          - image: database:2
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: stand-in
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    annotations:
      pvcsync.dev/allow: all
      pvcsync.dev/requested-templates: '{".spec":{"podManagementPolicy":"OrderedReady","serviceName":"db-headless","selector":{"matchLabels":{"app":"database"}},"labels":{"app":"database"},"updateStrategy":{"type":"RollingUpdate","rollingUpdate":{"partition":0}},"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Delete","whenScaled":"Delete"}},"data":{"annotations":{"a":"b"},"labels":{"tier":"gold"},"storage":"2Gi","storageClassName":"slow"},"logs":null}'
    creationTimestamp: "2026-12-30T01:47:58Z"
    labels:
      app: db
      controller.kubernetes.io/hash: 65bcd74dcd
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:annotations:
            .: {}
            f:pvcsync.dev/allow: {}
            f:pvcsync.dev/requested-templates: {}
          f:labels:
            .: {}
            f:app: {}
            f:controller.kubernetes.io/hash: {}
        f:revision: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T01:47:58Z"
    name: db-65bcd74dcd
    namespace: shop
    resourceVersion: "792"
    uid: c6bc418c-a87b-4014-819f-704743207828
  revision: 2
kind: List
metadata:
  resourceVersion: ""
