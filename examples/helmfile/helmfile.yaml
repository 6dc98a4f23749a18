# valuesd releases --helmfile . -e prod
# valuesd explain --helmfile . -e prod --release shop replicas
environments:
  prod:
    missingFileHandler: Info
    values:
      - defaults.yaml
      - env/prod/*.yaml
      - local.yaml # optional
      - region: eu-west-1
        database:
          pool: 40
      - derived.yaml.gotmpl
  staging:
    values:
      - defaults.yaml
      - env/staging.yaml
      - derived.yaml.gotmpl
---
templates:
  app:
    chart: ./chart
    namespace: apps
    missingFileHandler: Info
    values:
      - releases/{{ .Release.Name }}.yaml.gotmpl

releases:
  - name: shop
    inherit:
      - template: app
    labels:
      tier: web
  - name: worker
    inherit:
      - template: app
    set:
      - name: replicas
        value: 2
