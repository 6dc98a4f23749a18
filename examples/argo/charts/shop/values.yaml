image:
  repository: registry.example.com/shop
  tag: latest
ingress:
  host: localhost
podLabels: {}
replicas: 1
