domain: staging.example.com
database:
  host: db.staging.internal
