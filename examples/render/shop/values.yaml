global:
  registry: registry.example.com
replicas: 1
image:
  repository: shop
  tag: ""
port: 8080
labels:
  team: web
podLabels:
  tier: front
env:
  LOG_LEVEL: info
resources:
  requests:
    cpu: 100m
    memory: 128Mi
host: "{{ .Release.Name }}.{{ .Values.domain }}"
domain: example.com
ingress:
  enabled: false
  paths:
    - /
settings:
  currency: EUR
  pageSize: 20
database:
  host: localhost
  password: change-me
cache:
  enabled: true
