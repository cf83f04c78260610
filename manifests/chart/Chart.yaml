apiVersion: v2
name: slark-operator
description: Chargeback for accelerators on Kubernetes
type: application
# `make manifests` copies both from operator/api/version.h.
version: 0.1.0
appVersion: 0.1.0
