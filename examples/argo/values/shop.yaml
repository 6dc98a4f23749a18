image:
  tag: 1.4.1
replicas: 2
