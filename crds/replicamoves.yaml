--- # Helm 3's `show crds` puts nothing between two files.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: replicamoves.pvcsync.dev
  # Only a record says which volume a deleted claim had, so no uninstall is to take this along.
  labels:
    pvcsync.dev/keep: "true"
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: pvcsync.dev
  scope: Namespaced
  names:
    kind: ReplicaMove
    listKind: ReplicaMoveList
    plural: replicamoves
    singular: replicamove
  versions:
    # There is no status subresource, so that the record is created with its phase.
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Ordinal, type: integer, jsonPath: .spec.ordinal}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: PVCMove, type: string, jsonPath: .spec.pvcMove}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            ReplicaMove is pvc-sync's record of moving the claims of one replica of the StatefulSet of the
            same name, from which it resumes after a crash. Only the controller writes it: whoever can
            write one can have a claim deleted.
          required: [spec, status]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              description: What was found when the attempt began.
              required: [pvcMove, pvcMoveUID, namespaceUID, ordinal]
              x-kubernetes-validations:
                - rule: has(self.renames) != (has(self.copyPod) && has(self.claims))
                  message: either renames, or copyPod and claims, are required
              properties:
                pvcMove: {type: string, maxLength: 253, description: The name of the PVCMove that asked for it.}
                pvcMoveUID: {type: string, maxLength: 64, description: The UID of that PVCMove.}
                namespaceUID: {type: string, maxLength: 64, description: 'The UID of the namespace, which tells a record from a backup.'}
                ordinal: {type: integer, format: int64, minimum: 0, description: The replica's ordinal.}
                copyPod: {type: string, maxLength: 253, description: The name of the pod that copies.}
                claims:
                  type: object
                  description: The claims that move, by template name.
                  minProperties: 1
                  maxProperties: 32
                  additionalProperties:
                    type: object
                    required: [uid, oldVolume, temporaryClaim, keptClaim, target]
                    properties:
                      uid: {type: string, minLength: 1, maxLength: 64, description: The UID of the claim that is replaced.}
                      oldVolume: {type: string, minLength: 1, maxLength: 253, description: The name of its volume.}
                      temporaryClaim: {type: string, maxLength: 253, description: The claim through which the new volume is filled.}
                      keptClaim: {type: string, maxLength: 253, description: The claim that keeps the old volume afterwards.}
                      target:
                        type: object
                        description: What the PVCMove asks for.
                        properties:
                          storageClassName: {type: string, maxLength: 253, description: The StorageClass.}
                          storage: {type: string, maxLength: 32, description: The size.}
                          accessModes: {type: array, items: {type: string}, description: The access modes.}
                renames:
                  type: array
                  description: The volumes that go to a claim of another name, with no copy.
                  maxItems: 32
                  items:
                    type: object
                    required: [from, to, volume, reclaimPolicy]
                    properties:
                      from: {type: string, maxLength: 63, description: The template whose claim is to end up pending.}
                      to: {type: string, maxLength: 63, description: The template whose claim is to have the volume.}
                      volume: {type: string, minLength: 1, maxLength: 253, description: The name of the volume.}
                      reclaimPolicy: {type: string, maxLength: 16, description: The policy that the volume gets back.}
            status:
              type: object
              description: How far the attempt has got.
              required: [phase]
              x-kubernetes-validations:
                - rule: "self.phase in ['Copying', 'Stopping', 'Abandoned', 'Renaming', 'Renamed'] || (has(self.podUID) && has(self.swaps))"
                  message: podUID and swaps are required once a claim may be deleted
              properties:
                phase:
                  type: string
                  description: >-
                    Copying: the replica is untouched. Stopping: it may be stopped. Swapping: the copy is
                    verified, and the claims may be deleted. Committed: they are, and come back on the new
                    volumes. Swapped: they have. Reverting: they come back on the old volumes. Abandoned:
                    they are on the old volumes, and the copy is being removed. Renaming: a volume is being
                    handed to the claim of another name. Renamed: it has been.
                  enum: [Copying, Stopping, Swapping, Committed, Swapped, Reverting, Abandoned, Renaming, Renamed]
                podUID: {type: string, maxLength: 64, description: The UID of the pod whose name keeps the replica from starting anew.}
                failure:
                  type: object
                  description: Why the attempt was called off.
                  required: [message, retriable]
                  properties:
                    message: {type: string, maxLength: 4096, description: The cause and the remedy.}
                    retriable: {type: boolean, description: Whether another attempt follows by itself.}
                swaps:
                  type: object
                  description: What is needed to create each claim again, by template name.
                  maxProperties: 32
                  additionalProperties:
                    type: object
                    required: [claim, newVolume, oldReclaimPolicy, newReclaimPolicy]
                    properties:
                      claim: {type: string, maxLength: 1048576, description: 'The labels, annotations and spec that are passed on, as JSON.'}
                      newVolume: {type: string, minLength: 1, maxLength: 253, description: The name of the new volume.}
                      oldReclaimPolicy: {type: string, maxLength: 16, description: The policy that the old volume gets back.}
                      newReclaimPolicy: {type: string, maxLength: 16, description: The policy that the new volume gets back.}
