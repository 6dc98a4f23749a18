# Use password authentication
usePassword: true
cluster:
  slaveCount: 2
port: 6379
persistence:
  storageClass: null
