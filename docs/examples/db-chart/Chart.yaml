apiVersion: v2
name: db
description: A StatefulSet with one volume for each pod, to try pvc-sync on.
version: 1.0.0
