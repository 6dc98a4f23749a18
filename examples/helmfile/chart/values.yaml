replicas: 1
image:
  repository: registry.example.com/shop
  tag: stable
