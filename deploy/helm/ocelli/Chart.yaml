apiVersion: v2
name: ocelli
description: Real-time video analytics on a fleet of GPUs, with cameras placed by measured capacity
type: application
version: 0.1.0
appVersion: 0.1.0
# Workers select their cameras by a field of a custom resource.
kubeVersion: ">=1.31.0-0"
