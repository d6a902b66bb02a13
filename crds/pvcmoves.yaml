--- # Helm 3's `show crds` puts nothing between two files.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pvcmoves.pvcsync.dev
spec:
  group: pvcsync.dev
  scope: Namespaced
  names:
    kind: PVCMove
    listKind: PVCMoveList
    plural: pvcmoves
    singular: pvcmove
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: StatefulSet, type: string, jsonPath: .spec.statefulSet}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Moved, type: string, jsonPath: .status.moved}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            PVCMove moves the PersistentVolumeClaims of a StatefulSet to other volumes, under their own
            names and with their data. Each replica restarts once, and the old volumes are kept. Like a
            Job, it runs once. With rename, it instead lets an edit rename claim templates, and gives each
            volume to the claim of the name that its pod uses, for as long as the PVCMove exists.
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              description: The move. Only suspend can be edited.
              required: [statefulSet]
              x-kubernetes-validations:
                - rule: has(self.rename) != has(self.volumeClaimTemplates)
                  message: set either rename or volumeClaimTemplates; to do both, use one PVCMove after the other
                - rule: has(self.rename) == has(oldSelf.rename)
                  message: only suspend can be edited; delete this PVCMove and create another
              properties:
                statefulSet:
                  type: string
                  description: The name of a StatefulSet in this namespace.
                  maxLength: 253
                  pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$'
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: only suspend can be edited; delete this PVCMove and create another
                volumeClaimTemplates:
                  type: object
                  description: >-
                    The values that the claims of each template end with, by template name. The move waits
                    until the live template has them too. A claim that has them, or can grow to have them,
                    is left alone.
                  minProperties: 1
                  maxProperties: 32
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: only suspend can be edited; delete this PVCMove and create another
                  additionalProperties:
                    type: object
                    x-kubernetes-validations:
                      - rule: has(self.storageClassName) || has(self.storage) || has(self.accessModes)
                        message: set at least one of storageClassName, storage and accessModes
                    properties:
                      storageClassName:
                        type: string
                        description: The StorageClass of the new volumes.
                        maxLength: 253
                        pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$'
                      storage:
                        type: string
                        description: The size to request, such as 10Gi. Without it, no claim gets smaller.
                        maxLength: 32
                        pattern: '^[0-9]+(\.[0-9]+)?([KMGTPE]i|[kMGTPE]|[eE][0-9]{1,2})?$'
                        x-kubernetes-validations:
                          - rule: self.matches('^[0-9.]*[1-9]')
                            message: storage must be more than zero
                      accessModes:
                        type: array
                        description: The access modes of the new claims.
                        minItems: 1
                        maxItems: 4
                        x-kubernetes-list-type: set
                        x-kubernetes-validations:
                          - rule: size(self) == 1 || !('ReadWriteOncePod' in self)
                            message: ReadWriteOncePod cannot be combined with another access mode
                        items:
                          type: string
                          enum: [ReadWriteOnce, ReadWriteOncePod, ReadWriteMany, ReadOnlyMany]
                rename:
                  type: object
                  description: >-
                    The new name of each template, by its present one. Nothing is copied. Once this is Ready,
                    the StatefulSet may be edited to have the new names, and be rolled back.
                  minProperties: 1
                  maxProperties: 32
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: only suspend can be edited; delete this PVCMove and create another
                    - rule: self.all(one, self.all(other, one == other || self[one] != self[other]))
                      message: two templates cannot get the same name
                    - rule: self.all(name, !(self[name] in self))
                      message: a new name must not be that of a template which is renamed too
                  additionalProperties:
                    type: string
                    maxLength: 63
                    pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
                suspend:
                  type: boolean
                  description: If true, no further replica is stopped. One that has been stopped is still moved.
                  default: false
            status:
              type: object
              description: The observed state.
              default: {observedGeneration: -1}
              properties:
                observedGeneration:
                  type: integer
                  format: int64
                  description: The generation that this status describes, or -1 before the controller has seen any.
                conditions:
                  type: array
                  description: Ready, Reconciling and Stalled, as kstatus reads them. Ready turns true at the end.
                  maxItems: 8
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, lastTransitionTime, reason, message]
                    properties:
                      type: {type: string, maxLength: 316, description: 'Ready, Reconciling or Stalled.'}
                      status: {type: string, enum: ['True', 'False', Unknown], description: Whether the condition holds.}
                      observedGeneration: {type: integer, format: int64, description: The generation that was judged.}
                      lastTransitionTime: {type: string, format: date-time, description: When the status last changed.}
                      reason: {type: string, maxLength: 1024, description: The cause in one word.}
                      message: {type: string, maxLength: 32768, description: The cause and the remedy.}
                moved:
                  type: string
                  description: Claims that have moved and in total, such as 2/3.
                  maxLength: 32
                claims:
                  type: array
                  description: The claims that move, in the order in which they do.
                  items:
                    type: object
                    required: [name, step]
                    properties:
                      name: {type: string, maxLength: 253, description: The claim's name.}
                      step: {type: string, maxLength: 64, description: How far its move has got.}
                      bytesCopied: {type: integer, format: int64, description: What the copy has written so far.}
                      secondsDown: {type: integer, format: int64, description: How long its replica has been down for the move.}
                      keptClaim: {type: string, maxLength: 253, description: 'The claim that keeps its old volume, which is yours to delete.'}
