apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - clusterpvcsyncs.yaml
  - pvcmoves.yaml
  - pvcsyncs.yaml
  - replicamoves.yaml
  - statefulsetrecreations.yaml
