apiVersion: v2
name: valuesd
description: Resolves configuration values as Helm, helmfile and kubectl do, with the origin of every value
type: application
version: 0.1.0
appVersion: 0.1.0
