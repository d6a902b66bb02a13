apiVersion: v2
name: pvc-sync
description: Keeps a StatefulSet's claim templates and claims in sync, with no pod restarted.
type: application
kubeVersion: ">=1.30.0-0"
version: 0.5.0
appVersion: 0.5.0
