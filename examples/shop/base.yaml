# What every environment of the shop starts from.
replicas: 1

image:
  repository: registry.example.com/shop
  tag: "1.4.0"

resources:
  requests: {cpu: 100m, memory: 128Mi}

ingress:
  enabled: false

env:
  - name: LOG_LEVEL
    value: debug
