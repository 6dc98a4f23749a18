# Copy into .gitlab-ci.yml, and set the variables VALUESD_URL and VALUESD_TOKEN (masked).
# Without --server the job needs no service, and resolves the values itself.
values:
  stage: build
  image:
    name: registry.example.com/valuesd:0.1.0
    entrypoint: [""]
  script:
    - >-
      valuesd merge --server "$VALUESD_URL" --strict
      --values values/base.yaml
      --values values/prod.yaml
      --set-string "image.tag=$CI_COMMIT_SHA"
      --out resolved.yaml
  artifacts:
    paths: [resolved.yaml]
    access: developer
    expire_in: 1 day

# Give this job your cluster's credentials.
deploy:
  stage: deploy
  needs: [values]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  image:
    name: alpine/helm:3.19.0
    entrypoint: [""]
  script:
    - helm upgrade --install shop ./chart --values resolved.yaml
