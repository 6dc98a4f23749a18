auth:
  # Enable password authentication
  enabled: true
replica:
  replicaCount: 3
port: 6379
persistence:
  storageClass: null
