database:
  host: db.prod.internal
