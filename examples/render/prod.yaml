replicas: 6
image:
  tag: 2.1.3
ingress:
  enabled: true
database:
  host: db.prod.internal
