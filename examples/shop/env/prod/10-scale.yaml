replicas: 3

resources:
  requests: {cpu: 500m}

env:
  - name: CACHE_SECONDS
    value: "300"
