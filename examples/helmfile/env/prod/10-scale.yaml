replicas: 6
zones: [a, b, c]
