# The prod environment of helmfile.yaml as a list of sources, for callers that have no helmfile.
# Its paths start at the working directory, so run it from this folder.
dialect: helmfile
environment: prod
missingFileHandler: Info
sources:
  - defaults.yaml
  - env/prod/*.yaml
  - local.yaml # optional
  - values:
      region: eu-west-1
      database:
        pool: 40
  - derived.yaml.gotmpl
