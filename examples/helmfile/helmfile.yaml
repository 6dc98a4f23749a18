# `helmfile -e prod print-env` prints the same values as `valuesd merge --request prod.request.yaml`.
environments:
  prod:
    missingFileHandler: Warn
    values:
      - defaults.yaml
      - env/prod/*.yaml
      - local.yaml # optional
      - region: eu-west-1
        database:
          pool: 40
      - derived.yaml.gotmpl
