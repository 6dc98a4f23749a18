domain: example.com
replicas: 1
country: NO # a string to helmfile, though Helm reads it as false
database:
  host: localhost
  pool: 5
zones: [a]
